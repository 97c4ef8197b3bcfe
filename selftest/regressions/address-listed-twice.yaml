# kubernetes#135266: a terminating endpoint hides a ready one that has been given the same address.
version: 1
steps:
  - together:
      - start: {name: web, nodes: [worker]}
      - apply:
          - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
          - apiVersion: discovery.k8s.io/v1
            kind: EndpointSlice
            metadata: {name: web, labels: {kubernetes.io/service-name: web}}
            addressType: IPv4
            ports: [{port: 8080}]
            endpoints:
              - {addresses: [$(web-0)], nodeName: worker, conditions: {ready: false, serving: false, terminating: true}}
              - {addresses: [$(web-0)], nodeName: worker, conditions: {ready: true, serving: true, terminating: false}}
