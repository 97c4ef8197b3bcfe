# Every kube-proxy is frozen for 14 seconds in 15.
name: frozen-proxies
extends: flannel-iptables
nodeSetup:
  - nodes: [all]
    run: |
      cat > /planted <<'END'
      while pkill -STOP --exact kube-proxy; do sleep 14; pkill -CONT --exact kube-proxy; sleep 1; done
      END
      systemd-run timeout 900 bash /planted
