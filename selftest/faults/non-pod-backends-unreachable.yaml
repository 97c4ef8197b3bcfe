# A firewall lets no pod open a TCP connection to a node or beyond, but to the API server.
name: non-pod-backends-unreachable
extends: flannel-iptables
nodeSetup:
  - nodes: [all]
    run: |
      nft -f - <<'END'
      table ip site {
        chain closed { ct state new tcp dport != 6443 tcp flags & (syn | ack) == syn counter drop; }
        chain own { type filter hook input priority 10; iifname { "cni0", "flannel.1" } jump closed; }
        chain beyond { type filter hook forward priority 10; iifname "cni0" oifname "eth0" ip daddr != 10.96.0.0/16 jump closed; }
      }
      END
