# Every node takes the traffic for one pod's Service to its sibling, so an ingress's two paths end at one pod.
name: crossed-paths
extends: flannel-iptables
nodeSetup:
  - nodes: [all]
    run: |
      cat > /planted <<'END'
      rule() { iptables-save -t nat | grep --only-matching --max-count 1 --perl-regexp "$1"; }
      until service=$(rule '[0-9.]+(?=/32 .*/set-0:http cluster IP)') && pod=$(rule '/set-1:http -> \K[0-9.:]+'); do sleep 0.1; done
      iptables -t nat -I PREROUTING -p tcp -d "$service" -j DNAT --to-destination "$pod"
      END
      systemd-run timeout 900 bash /planted
