# With Cilium, refused UDP flows from outside stay with a backend that was ready for only a moment.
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
            selector: {app: none}
            ports: [{port: 53, targetPort: 6000, protocol: UDP}]
  - together:
      - patch: {kind: Service, metadata: {name: one}, spec: {selector: {app: a}}}
      - start: {name: b, nodes: [worker2]} # which, with the next, only takes time
      - unready: b-0
      - unready: a-0
