# The control plane waits three times as long for a lost node as the profile says.
name: long-grace
extends: flannel-iptables
nodeSetup:
  - nodes: [control-plane]
    run: |
      old=$(pgrep --full ^kube-controller-manager)
      sed --in-place 's/--node-monitor-grace-period=.*/--node-monitor-grace-period=30s/' /etc/kubernetes/manifests/kube-controller-manager.yaml
      tail --pid "$old" --follow /dev/null
