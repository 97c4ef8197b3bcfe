# One node's overlay silently drops full TCP segments, and nothing else.
name: tcp-black-hole
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      iptables -t mangle -A POSTROUTING -o flannel.1 -p tcp -m length --length 1400: -j DROP
