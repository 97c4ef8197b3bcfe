# A cluster broken in three ways, to show what failures look like:
#
#   make e2e PROFILE=examples/broken-data-plane.yaml FOCUS='udp/nodeport-cross-node|dns/statefulset-pod|affinity/client-ip'
name: broken-data-plane
extends: flannel-iptables
nodeSetup:
  # udp/nodeport-cross-node: one node drops what it should forward from node port 30080 to another node.
  - nodes: [worker2]
    run: iptables -t mangle -A FORWARD -o flannel.1 -p udp -m conntrack --ctorigdstport 30080 -j DROP

  # dns/statefulset-pod: DNS replicas, but for one on worker, stop hearing from the API server and serve what they knew.
  - nodes: [all]
    run: |
      replica=$(kubectl --kubeconfig /etc/kubernetes/kubelet.conf get pods --namespace kube-system \
        --selector k8s-app=kube-dns --field-selector spec.nodeName="${HOSTNAME#netdrill-*-}" \
        --output jsonpath='{.items[*].status.podIP}')
      if [ -n "$replica" ] && [ "${HOSTNAME#netdrill-*-}" != worker ]; then
        iptables -t mangle -A FORWARD -s "$replica" -p tcp --dport 6443 -j DROP
      fi

  # affinity/client-ip: one node forgets its clients twice a second.
  - nodes: [worker]
    run: |
      systemd-run timeout 1800 sh -c 'while sleep 0.5; do for list in /proc/net/xt_recent/*; do echo / > $list; done; done'
