# One node cannot reach one backend of eight.
name: one-backend-unreachable
extends: flannel-iptables
nodeSetup:
  - nodes: [control-plane]
    run: |
      cat > /planted <<'END'
      until pod=$(iptables-save -t nat | grep --only-matching --max-count 1 --perl-regexp '/server:udp -> \K[0-9.]+'); do sleep 0.1; done
      iptables -t mangle -A POSTROUTING -d "$pod" -j DROP
      END
      systemd-run timeout 900 bash /planted
