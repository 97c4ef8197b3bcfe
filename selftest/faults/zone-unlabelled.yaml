# One node has lost the label of its zone, so no Service gets hints.
name: zone-unlabelled
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      kubectl --kubeconfig /etc/kubernetes/kubelet.conf label node "${HOSTNAME#netdrill-*-}" topology.kubernetes.io/zone-
