# One DNS replica stops hearing from the API server, and serves what it knew.
name: stale-dns
extends: flannel-iptables
nodeSetup:
  - nodes: [control-plane]
    run: |
      admin() { kubectl --kubeconfig /etc/kubernetes/admin.conf --namespace kube-system "$@"; }
      admin label "$(admin get pods --selector k8s-app=kube-dns --output name | tail -1)" planted=stale
  - nodes: [all]
    run: |
      replica=$(kubectl --kubeconfig /etc/kubernetes/kubelet.conf get pods --namespace kube-system --selector planted=stale \
        --field-selector spec.nodeName="${HOSTNAME#netdrill-*-}" --output jsonpath='{.items[*].status.podIP}')
      [ -z "$replica" ] || iptables -t mangle -A PREROUTING -s "$replica" -p tcp -m multiport --dports 443,6443 -j DROP
