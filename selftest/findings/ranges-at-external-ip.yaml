# With Cilium, a balancer's source ranges bind the Service's external IPs too.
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
            loadBalancerSourceRanges: [198.51.100.0/24]
            externalIPs: [192.0.2.1]
            selector: {app: a}
            ports: [{port: 80, targetPort: 8080}]
