# UDP flows outlive the node port that they came in by.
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
  - patch: {kind: Service, metadata: {name: one}, spec: {type: ClusterIP}}
