# kubernetes#125354: Endpoints that are made anew while the controller manager is down lose their mirrored slice.
version: 1
steps:
  - apply:
      - {apiVersion: v1, kind: Service, metadata: {name: db}, spec: {ports: [{port: 5432}]}}
      - &endpoints {apiVersion: v1, kind: Endpoints, metadata: {name: db}, subsets: [{addresses: [{ip: 192.0.2.40}], ports: [{port: 5432}]}]}
  - together:
      - inject: {fault: stop-controller-manager}
      - delete: {kind: Endpoints, metadata: {name: db}}
      - apply: *endpoints
  - heal: {fault: stop-controller-manager}
  - wait: 20s # for the garbage collector
