# The controller that evicts pods from a tainted node is off.
name: no-eviction
extends: flannel-iptables
nodeSetup:
  - nodes: [control-plane]
    run: |
      old=$(pgrep --full ^kube-controller-manager)
      sed --in-place 's/--controllers=.*/&,-taint-eviction-controller/' /etc/kubernetes/manifests/kube-controller-manager.yaml
      tail --pid "$old" --follow /dev/null
