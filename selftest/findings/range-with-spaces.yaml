# With Cilium, a balancer admits every client if its only source range has a space before it.
version: 1
steps:
  - together:
      - start: {name: a, nodes: [worker]}
      - apply:
          apiVersion: v1
          kind: Service
          metadata: {name: one}
          spec:
            type: LoadBalancer
            loadBalancerSourceRanges: [" 198.51.100.0/24"]
            selector: {app: a}
            ports: [{port: 80, targetPort: 8080}]
