# With Cilium, UDP flows stay on an old target port if that changed while their node's agent was restarting.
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
  - together:
      - inject: {fault: restart-proxy, node: worker2}
      - patch:
          kind: Service
          metadata: {name: one}
          spec: {ports: [{port: 53, targetPort: 6001, protocol: UDP}]}
