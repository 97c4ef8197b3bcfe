# One node's kube-proxy is frozen before any scenario starts, so that no baseline holds there.
name: wedged-beforehand
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: pkill -STOP --exact kube-proxy
