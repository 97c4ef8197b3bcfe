# With kube-proxy, source ranges that are all IPv6 keep no IPv4 client out.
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
            selector: {app: a}
            loadBalancerSourceRanges: ["2001:db8::/32"]
            ports: [{port: 80, targetPort: 8080}]
