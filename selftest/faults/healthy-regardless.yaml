# Every health-check node port is answered by kube-proxy's own /healthz, which says 200.
name: healthy-regardless
extends: flannel-iptables
nodeSetup:
  - nodes: [all]
    run: |
      iptables -t nat -I PREROUTING -p tcp --dport 30000:32767 -m addrtype --dst-type LOCAL -j REDIRECT --to-ports 10256
