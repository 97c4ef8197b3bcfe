# One node sends its pods' traffic to another node's backend, once a Service prefers its own.
name: own-node-passed-over
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      cat > /planted <<'END'
      services() { kubectl --kubeconfig /etc/kubernetes/kubelet.conf get services --all-namespaces --output "jsonpath=$1" | grep .; }
      until service=$(services '{.items[?(@.spec.trafficDistribution)].spec.clusterIP}'); do
        own=$(ip -4 -json address show cni0 | jq -r '.[0].addr_info[0].local')
        pod=$(iptables-save -t nat | grep --only-matching --perl-regexp '/web:tcp -> \K[0-9.:]+' | grep --invert-match --max-count 1 "^${own%1}" || echo "$pod")
        sleep 0.2
      done
      iptables -t nat -I PREROUTING -p tcp -d "$service" -j DNAT --to-destination "$pod"
      END
      systemd-run timeout 900 bash /planted
