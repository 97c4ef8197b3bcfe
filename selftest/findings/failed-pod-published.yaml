# A pod that has ended stays published, and the pod that takes its address gets the Service's traffic.
version: 1
steps:
  - together:
      - start: {name: pay, nodes: [worker, worker2]}
      - apply:
          apiVersion: v1
          kind: Service
          metadata: {name: pay}
          spec:
            publishNotReadyAddresses: true
            selector: {app: pay}
            ports: [{port: 80, targetPort: 8080}]
  - fail: pay-0
  - together:
      - inject: {fault: reuse-address, backend: pay-0}
      - start: {name: other, namespace: elsewhere, nodes: [worker]}
