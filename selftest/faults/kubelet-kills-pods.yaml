# A kubelet that restarts takes its node's backends with it.
name: kubelet-kills-pods
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      mkdir --parents /etc/systemd/system/kubelet.service.d
      printf '[Service]\nExecStopPost=-/usr/bin/pkill -KILL --full "^/agent serve --http"\n' > /etc/systemd/system/kubelet.service.d/planted.conf
      systemctl daemon-reload
