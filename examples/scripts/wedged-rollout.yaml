# A roll-out while one node's proxy is frozen. The other nodes must follow it, and that one must catch up afterwards.
version: 1
steps:
  - together:
      - start: {name: blue, labels: {app: web}}
      - apply:
          apiVersion: v1
          kind: Service
          metadata: {name: web}
          spec:
            selector: {app: web}
            ports:
              - {name: tcp, port: 80, targetPort: tcp}
              - {name: udp, port: 80, targetPort: udp, protocol: UDP}
  - together:
      - inject: {fault: freeze-proxy, node: worker}
      - terminate: blue
  # Not on the frozen node: where the proxy is also the CNI, no pod could start there.
  - start: {name: green, labels: {app: web}, nodes: [worker2], replicas: 2}
  - together:
      - remove: blue
      - heal: {fault: freeze-proxy, node: worker}
  # The change is made while the proxy is away.
  - together:
      - inject: {fault: restart-proxy, node: worker2}
      - scale: {name: green, replicas: 1}
