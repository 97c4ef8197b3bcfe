# One node's kube-proxy takes the number that one pod gives a named port for every pod's.
name: named-ports-alike
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      restore=/proc/$(pgrep --exact kube-proxy)/root/usr/sbin/iptables-restore
      rm "$restore"
      cat > "$restore" <<'END'
      #!/bin/sh
      busybox sed '/--to-destination/s/:7200$/:7100/' | xtables-nft-multi iptables-restore "$@"
      END
      chmod +x "$restore"
