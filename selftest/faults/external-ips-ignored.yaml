# One node's kube-proxy leaves out the rules for externalIPs.
name: external-ips-ignored
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      restore=/proc/$(pgrep --exact kube-proxy)/root/usr/sbin/iptables-restore
      rm "$restore"
      cat > "$restore" <<'END'
      #!/bin/sh
      busybox sed '/external IP/d' | xtables-nft-multi iptables-restore "$@"
      END
      chmod +x "$restore"
