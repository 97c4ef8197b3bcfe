# One node goes on serving a Service that has been handed to another proxy.
name: proxy-name-ignored
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      cat > /planted <<'END'
      rule() { iptables-save -t nat | grep --only-matching --max-count 1 --perl-regexp "$1"; }
      until service=$(rule '[0-9.]+(?=/32 .*/web:http cluster IP)') && pod=$(rule '/web:http -> \K[0-9.:]+'); do sleep 0.1; done
      iptables -t nat -A PREROUTING -p tcp -d "$service" -j DNAT --to-destination "$pod"
      END
      systemd-run timeout 900 bash /planted
