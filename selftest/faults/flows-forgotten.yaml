# A kube-proxy that stops has its node forget every UDP flow to a backend.
name: flows-forgotten
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      cat > /planted <<'END'
      tail --pid "$(pgrep --exact kube-proxy)" --sleep-interval 0.1 --follow /dev/null
      # Several times, as a flow may be given the same backend again.
      for _ in $(seq 8); do conntrack --delete --proto udp --reply-port-src 6000; sleep 0.2; done
      END
      systemd-run timeout 900 bash /planted
