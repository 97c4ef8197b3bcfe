# One node reaches every backend but its own.
name: own-pods-unreachable
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      iptables -I OUTPUT -o cni0 -p tcp --dport 7000 -j DROP
