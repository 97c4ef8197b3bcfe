# With Cilium, a Service has no cluster IP either if another has taken its external IP and port.
version: 1
steps:
  - together:
      - start: {name: a, nodes: [worker]}
      - apply:
          apiVersion: v1
          kind: Service
          metadata: {name: one}
          spec:
            externalIPs: [192.0.2.1]
            selector: {app: a}
            ports: [{port: 80, targetPort: 8080}]
      - apply:
          apiVersion: v1
          kind: Service
          metadata: {name: two}
          spec:
            externalIPs: [192.0.2.1]
            selector: {app: a}
            ports: [{port: 80, targetPort: 8080}]
