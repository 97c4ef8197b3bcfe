# A firewall keeps every pod and node from kubernetes.default. CoreDNS is first given the API's own address.
name: api-service-unreachable
extends: flannel-iptables
nodeSetup:
  - nodes: [control-plane]
    run: |
      admin() { kubectl --kubeconfig /etc/kubernetes/admin.conf --namespace kube-system "$@"; }
      api=$(ip -4 -json address show eth0 | jq -r '.[0].addr_info[0].local')
      admin set env deployment/coredns KUBERNETES_SERVICE_HOST="$api" KUBERNETES_SERVICE_PORT=6443
      admin rollout status deployment/coredns --timeout 100s
  - nodes: [all]
    run: |
      nft -f - <<'END'
      table ip site {
        chain arriving { type filter hook prerouting priority -150; ip daddr 10.96.0.1 tcp dport 443 counter drop; }
        chain own { type filter hook output priority -150; ip daddr 10.96.0.1 tcp dport 443 counter drop; }
      }
      END
