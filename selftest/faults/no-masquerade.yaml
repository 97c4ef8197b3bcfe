# One node forwards a node port's traffic from the client's own address.
name: no-masquerade
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      iptables -t nat -I POSTROUTING -p udp -m conntrack --ctorigdstport 30080 -j ACCEPT
