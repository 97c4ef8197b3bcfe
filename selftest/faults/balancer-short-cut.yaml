# One node sends what is for a balancer straight to a backend, whatever its ipMode.
name: balancer-short-cut
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      cat > /planted <<'END'
      rule() { iptables-save -t nat | grep --only-matching --max-count 1 --perl-regexp "$1"; }
      services() { kubectl --kubeconfig /etc/kubernetes/kubelet.conf get services --all-namespaces --output "jsonpath=$1" | grep .; }
      until balancer=$(services '{..loadBalancer.ingress[0].ip}') && pod=$(rule '/web:tcp -> \K[0-9.:]+'); do sleep 0.2; done
      iptables -t nat -I PREROUTING -p tcp -d "$balancer" --dport 7000 -j DNAT --to-destination "$pod"
      END
      systemd-run timeout 900 bash /planted
