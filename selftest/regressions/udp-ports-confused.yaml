# kubernetes#129982: the clean-up of conntrack takes one UDP port's endpoints for those of every port of the address.
# Which port that is changes from one clean-up to the next, so there are several.
version: 1
steps:
  - together:
      - start: {name: old, nodes: [worker]}
      - start: {name: new, nodes: [worker2]}
      - apply:
          - apiVersion: v1
            kind: Service
            metadata: {name: dns}
            spec:
              ports:
                - {name: moving, port: 50, protocol: UDP}
                - {name: a, port: 51, protocol: UDP}
                - {name: b, port: 52, protocol: UDP}
                - {name: c, port: 53, protocol: UDP}
                - {name: d, port: 54, protocol: UDP}
                - {name: e, port: 55, protocol: UDP}
          - apiVersion: discovery.k8s.io/v1
            kind: EndpointSlice
            metadata: {name: staying, labels: {kubernetes.io/service-name: dns}}
            addressType: IPv4
            ports:
              - {name: a, port: 6000, protocol: UDP}
              - {name: b, port: 6000, protocol: UDP}
              - {name: c, port: 6000, protocol: UDP}
              - {name: d, port: 6000, protocol: UDP}
              - {name: e, port: 6000, protocol: UDP}
            endpoints: [{addresses: [$(old-0)]}]
          - apiVersion: discovery.k8s.io/v1
            kind: EndpointSlice
            metadata: {name: moving, labels: {kubernetes.io/service-name: dns}}
            addressType: IPv4
            ports: [{name: moving, port: 6000, protocol: UDP}]
            endpoints: [{addresses: [$(old-0)]}]
  - patch: {kind: EndpointSlice, metadata: {name: moving}, endpoints: [{addresses: [$(new-0)]}]}
