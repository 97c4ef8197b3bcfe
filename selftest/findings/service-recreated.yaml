# With Cilium, a refused UDP flow stays unanswered after its Service is deleted and made again at the same address.
version: 1
steps:
  - apply: &service
      apiVersion: v1
      kind: Service
      metadata: {name: one}
      spec:
        selector: {app: a}
        clusterIP: 10.96.0.101
        ports: [{port: 53, targetPort: 6000, protocol: UDP}]
  - together:
      - delete: {kind: Service, metadata: {name: one}}
      - start: {name: a, nodes: [worker], ready: false}
      - ready: a-0 # waits for the pod, which takes long enough for the proxy to see the Service gone
      - apply: *service
