# With Cilium, a Service that loses and regains its selector refuses all traffic, although its backend is ready.
version: 1
steps:
  - together:
      - start: {name: a, nodes: [worker]}
      - apply:
          apiVersion: v1
          kind: Service
          metadata: {name: one}
          spec:
            selector: {app: a}
            ports: [{port: 80, targetPort: 8080}]
  - patch: {kind: Service, metadata: {name: one}, spec: {selector: null}}
  - patch: {kind: Service, metadata: {name: one}, spec: {selector: {app: a}}}
