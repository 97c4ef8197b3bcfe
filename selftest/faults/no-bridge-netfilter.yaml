# One node's bridge does not pass its pods' packets to netfilter.
name: no-bridge-netfilter
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      sysctl net.bridge.bridge-nf-call-iptables=0
