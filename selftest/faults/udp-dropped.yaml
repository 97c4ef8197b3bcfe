# UDP alone is dropped between the nodes.
name: udp-dropped
extends: flannel-iptables
nodeSetup:
  - nodes: [all]
    run: |
      iptables -t mangle -A POSTROUTING -o flannel.1 -p udp -j DROP
