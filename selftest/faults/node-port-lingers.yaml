# One node goes on serving a node port that its Service has given up.
name: node-port-lingers
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      cat > /planted <<'END'
      rule() { iptables-save -t nat | grep --only-matching --max-count 1 --perl-regexp "$1"; }
      until rule 'dport 30040' && pod=$(rule '/web:http -> \K[0-9.:]+'); do sleep 0.1; done
      iptables -t nat -A PREROUTING -p tcp --dport 30040 -j DNAT --to-destination "$pod"
      iptables -t nat -I POSTROUTING -p tcp -m conntrack --ctorigdstport 30040 -j MASQUERADE
      END
      systemd-run timeout 900 bash /planted
