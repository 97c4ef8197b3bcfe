# With Cilium, UDP flows stay with an unready backend that is still in the slice of a Service that has lost its selector.
version: 1
steps:
  - start: {name: a, nodes: [worker]}
  - together:
      - apply:
          apiVersion: v1
          kind: Service
          metadata: {name: one}
          spec:
            selector: {app: a}
            ports: [{port: 80, targetPort: 6001, protocol: UDP}]
      - patch: {kind: Service, metadata: {name: one}, spec: {selector: null}}
  - apply:
      apiVersion: v1
      kind: Service
      metadata: {name: two}
      spec:
        selector: {app: a}
        ports: [{port: 53, targetPort: 6001, protocol: UDP}]
  - unready: a-0
