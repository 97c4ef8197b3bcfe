# One node drops what its pods send over UDP to a node port, and nothing else.
name: one-corner-dropped
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      nft -f - <<'END'
      table ip site {
        chain arriving { type filter hook prerouting priority -150; iifname "cni0" udp dport 30000-32767 ct direction original drop; }
      }
      END
