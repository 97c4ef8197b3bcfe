# One node's kube-proxy keeps affinity for three hours, whatever the Service says.
name: affinity-forever
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      restore=/proc/$(pgrep --exact kube-proxy)/root/usr/sbin/iptables-restore
      rm "$restore"
      cat > "$restore" <<'END'
      #!/bin/sh
      busybox sed 's/--seconds [0-9]*/--seconds 10800/' | xtables-nft-multi iptables-restore "$@"
      END
      chmod +x "$restore"
