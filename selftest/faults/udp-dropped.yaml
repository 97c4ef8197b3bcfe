# One node drops the UDP that it sends to others, and nothing else.
name: udp-dropped
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      iptables -t mangle -A POSTROUTING -o flannel.1 -p udp -j DROP
