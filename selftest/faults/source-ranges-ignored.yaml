# Every kube-proxy leaves the source out of its rules for loadBalancerSourceRanges.
name: source-ranges-ignored
extends: flannel-iptables
nodeSetup:
  - nodes: [all]
    run: |
      restore=/proc/$(pgrep --exact kube-proxy)/root/usr/sbin/iptables-restore
      rm "$restore"
      cat > "$restore" <<'END'
      #!/bin/sh
      busybox sed '/^-A KUBE-FW-/s/ -s [^ ]*//' | xtables-nft-multi iptables-restore "$@"
      END
      chmod +x "$restore"
