# One node takes one Service's traffic to the pod of another.
name: steered
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      cat > /planted <<'END'
      rule() { iptables-save -t nat | grep --only-matching --max-count 1 --perl-regexp "$1"; }
      until service=$(rule '[0-9.]+(?=/32 .*/left:http cluster IP)') && pod=$(rule '/right:http -> \K[0-9.:]+'); do sleep 0.1; done
      iptables -t nat -I PREROUTING -p tcp -d "$service" -j DNAT --to-destination "$pod"
      END
      systemd-run timeout 900 bash /planted
