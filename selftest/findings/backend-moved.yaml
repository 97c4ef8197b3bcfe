# With Cilium, a backend that moves to another slice is lost, although some slice lists it throughout.
version: 1
steps:
  - together:
      - start: {name: a, nodes: [worker]}
      - apply:
          apiVersion: v1
          kind: Service
          metadata: {name: one}
          spec:
            ports: [{port: 80}]
      - apply:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          metadata: {name: old, labels: {kubernetes.io/service-name: one}}
          addressType: IPv4
          ports: [{port: 8080}]
          endpoints: [{addresses: [$(a-0)]}]
  - apply:
      apiVersion: discovery.k8s.io/v1
      kind: EndpointSlice
      metadata: {name: new, labels: {kubernetes.io/service-name: one}}
      addressType: IPv4
      ports: [{port: 8080}]
      endpoints: [{addresses: [$(a-0)]}]
  - delete: {kind: EndpointSlice, metadata: {name: old}}
