# UDP flows at a node port stay with the last backend after it has turned unready.
version: 1
steps:
  - together:
      - start: {name: a, nodes: [worker]}
      - apply:
          apiVersion: v1
          kind: Service
          metadata: {name: one}
          spec:
            type: NodePort
            selector: {app: a}
            ports: [{port: 53, targetPort: 6000, protocol: UDP}]
  - unready: a-0
