# With Cilium, backends may get no more traffic once a named target port has divided them between slices.
version: 1
steps:
  - together:
      - start: {name: a, nodes: [worker], labels: {app: echo}, ports: [{port: 8080}, {name: metrics, port: 7000}]}
      - start: {name: b, nodes: [worker2], labels: {app: echo}, ports: [{port: 8080}, {name: metrics, port: 7001}]}
      - apply:
          apiVersion: v1
          kind: Service
          metadata: {name: one}
          spec:
            selector: {app: echo}
            ports: [{name: web, port: 80, targetPort: 8080}]
  - patch:
      kind: Service
      metadata: {name: one}
      spec: {ports: [{name: web, port: 80, targetPort: 8080}, {name: metrics, port: 81, targetPort: metrics}]}
