# CoreDNS does not serve the reverse zones.
name: no-reverse-zone
extends: flannel-iptables
nodeSetup:
  - nodes: [control-plane]
    run: |
      admin() { kubectl --kubeconfig /etc/kubernetes/admin.conf --namespace kube-system "$@"; }
      admin get configmap coredns --output yaml | sed 's/cluster.local in-addr.arpa ip6.arpa/cluster.local/' | admin replace --filename -
      admin rollout restart deployment/coredns
      admin rollout status deployment/coredns --timeout 100s
