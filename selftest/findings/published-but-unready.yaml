# A node's own flow to its node port stays refused once an unready backend is published.
version: 1
steps:
  - together:
      - start: {name: a, nodes: [worker], ready: false}
      - apply:
          apiVersion: v1
          kind: Service
          metadata: {name: one}
          spec:
            type: NodePort
            selector: {app: a}
            ports: [{port: 53, targetPort: 6000, protocol: UDP}]
  - patch: {kind: Service, metadata: {name: one}, spec: {publishNotReadyAddresses: true}}
