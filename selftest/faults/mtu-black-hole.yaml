# One node's overlay silently drops packets that are well within its MTU.
name: mtu-black-hole
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      iptables -t mangle -A POSTROUTING -o flannel.1 -m length --length 1400: -j DROP
