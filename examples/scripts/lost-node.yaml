# Clients with affinity must leave a node that loses its power, and its backend must be back in DNS when it returns.
version: 1
steps:
  - together:
      - start: {name: cart, nodes: [worker, worker2]}
      - apply:
          - apiVersion: v1
            kind: Service
            metadata: {name: cart}
            spec:
              sessionAffinity: ClientIP
              externalIPs: [192.0.2.10]
              selector: {app: cart}
              ports: [{port: 80, targetPort: 8080}]
          - apiVersion: v1
            kind: Service
            metadata: {name: carts}
            spec:
              clusterIP: None
              selector: {app: cart}
  - inject: {fault: kill-node, node: worker2}
  - heal: {fault: kill-node, node: worker2}
