# With Cilium, internalTrafficPolicy Local binds pods and nodes at a node port too.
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
            internalTrafficPolicy: Local
            selector: {app: a}
            ports: [{port: 53, targetPort: 6000, protocol: UDP}]
