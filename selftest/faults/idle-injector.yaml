# The fault injector does nothing: something thaws the proxy as soon as it is frozen.
name: idle-injector
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      cat > /planted <<'END'
      proxy=$(pgrep --exact kube-proxy)
      while kill -CONT "$proxy"; do sleep 0.05; done
      END
      systemd-run timeout 900 bash /planted
