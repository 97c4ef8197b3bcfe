# With Cilium, internalTrafficPolicy Local makes traffic from outside ignore trafficDistribution.
version: 1
steps:
  - together:
      - start: {name: a, nodes: [worker, worker2]}
      - apply:
          apiVersion: v1
          kind: Service
          metadata: {name: one}
          spec:
            type: NodePort
            selector: {app: a}
            internalTrafficPolicy: Local
            trafficDistribution: PreferClose
            ports: [{port: 80, targetPort: 8080}]
