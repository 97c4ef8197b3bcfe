# One node's kube-proxy takes 8 seconds to write its rules.
name: late-proxy
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      restore=/proc/$(pgrep --exact kube-proxy)/root/usr/sbin/iptables-restore
      rm "$restore"
      cat > "$restore" <<'END'
      #!/bin/sh
      sleep 8; exec xtables-nft-multi iptables-restore "$@"
      END
      chmod +x "$restore"
