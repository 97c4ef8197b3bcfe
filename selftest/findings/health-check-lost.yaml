# With Cilium, a Service that gives up its node port loses its health check on every node.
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
            externalTrafficPolicy: Local
            selector: {app: a}
            ports: [{name: first, port: 80, targetPort: 8080}, {name: second, port: 81, targetPort: missing}]
  - patch:
      kind: Service
      metadata: {name: one}
      spec: {allocateLoadBalancerNodePorts: false, ports: [{name: first, port: 80, targetPort: 8080}, {name: second, port: 81, targetPort: missing}]}
