# One node's overlay carries a small part of what its link does.
name: slow-overlay
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      tc qdisc add dev flannel.1 root tbf rate 100mbit burst 64kb latency 800ms
