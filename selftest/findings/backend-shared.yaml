# With Cilium, UDP flows stay on an old target port while another Service still uses that.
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
            ports: [{port: 53, targetPort: 6000, protocol: UDP}]
      - apply:
          apiVersion: v1
          kind: Service
          metadata: {name: two}
          spec:
            selector: {app: a}
            ports: [{port: 53, targetPort: 6000, protocol: UDP}]
  - patch:
      kind: Service
      metadata: {name: one}
      spec: {ports: [{port: 53, targetPort: 6001, protocol: UDP}]}
