# kubernetes#112604: kube-proxy forgets that conntrack needs cleaning if the sync that saw the change fails.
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
      - inject: {fault: block-rule-writes, node: worker2}
      - patch:
          kind: Service
          metadata: {name: one}
          spec:
            ports: [{port: 53, targetPort: 6001, protocol: UDP}]
  - heal: {fault: block-rule-writes, node: worker2}
