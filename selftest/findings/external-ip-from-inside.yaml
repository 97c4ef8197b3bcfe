# With Cilium, pods and nodes do not reach an external IP.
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
