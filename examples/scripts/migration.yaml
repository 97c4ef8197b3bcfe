# A Service without a selector is moved by hand to a backend in another namespace, and the old namespace is deleted.
version: 1
steps:
  - together:
      - start: {name: db, namespace: old, nodes: [worker], ports: [{port: 5432}]}
      - start: {name: db, namespace: new, nodes: [worker2], ports: [{port: 5432}]}
      - apply:
          apiVersion: v1
          kind: Service
          metadata: {name: db}
          spec:
            ports: [{port: 5432}]
      - apply:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          metadata:
            name: db-1
            labels: {kubernetes.io/service-name: db}
          addressType: IPv4
          ports: [{port: 5432}]
          endpoints:
            - addresses: [$(old/db-0)]
  # While nothing is ready, a terminating endpoint that still serves takes the traffic.
  - patch:
      kind: EndpointSlice
      metadata: {name: db-1}
      endpoints:
        - addresses: [$(old/db-0)]
          conditions: {ready: false, serving: true, terminating: true}
        - addresses: [$(new/db-0)]
          conditions: {ready: false, serving: false}
  - patch:
      kind: EndpointSlice
      metadata: {name: db-1}
      endpoints:
        - addresses: [$(new/db-0)]
  - delete: {kind: Namespace, metadata: {name: old}}
