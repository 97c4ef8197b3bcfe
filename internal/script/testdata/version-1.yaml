# Every step of format version 1. Later releases must read it as it is.
version: 1
steps:
  - apply: {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - start:
      name: web
      namespace: shop
      replicas: 2
      nodes: [worker2]
      labels: {tier: front}
      ports: [{name: dns, port: 53, protocol: UDP}]
      ready: false
      serviceName: web
  - together:
      - ready: shop/web
      - apply:
          apiVersion: v1
          kind: Service
          metadata: &db {name: db}
          spec:
            type: LoadBalancer
            externalIPs: [$(worker), 192.0.2.1]
            loadBalancerSourceRanges: [$(outside)]
            ports: [{port: 53, protocol: UDP}]
      - apply:
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          metadata: {<<: *db, labels: {kubernetes.io/service-name: db}}
          addressType: IPv4
          ports: [{port: 53, protocol: UDP}]
          endpoints: [{addresses: [$(shop/web-1)]}]
  - patch: {kind: Service, metadata: *db, spec: {externalIPs: null}}
  - unready: shop/web-0
  - terminate: shop/web-0
  - remove: shop/web-0
  - inject: {fault: reuse-address, backend: shop/web-0}
  - scale: {name: web, namespace: shop, replicas: 1}
  - inject: {fault: freeze-proxy, node: worker}
  - heal: {fault: freeze-proxy, node: worker}
  - delete: {kind: EndpointSlice, metadata: *db}
  - delete: {kind: Service, metadata: *db}
  - delete: {kind: Namespace, metadata: {name: shop}}
