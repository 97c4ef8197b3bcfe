# A worker closes its node ports as soon as it is cordoned.
name: cordon-closes-ports
extends: flannel-iptables
nodeSetup:
  - nodes: [worker2]
    run: |
      cat > /planted <<'END'
      cordoned() { kubectl --kubeconfig /etc/kubernetes/kubelet.conf get node "$1" --output 'jsonpath={.spec.unschedulable}' | grep true; }
      until cordoned "${1#netdrill-*-}"; do sleep 0.2; done
      iptables -t mangle -A FORWARD -p tcp --dport 8080 -m conntrack --ctorigdstport 30000:32767 -j DROP
      END
      systemd-run timeout 900 bash /planted "$HOSTNAME"
