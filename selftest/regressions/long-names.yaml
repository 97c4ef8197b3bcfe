# kubernetes#139515: one Service with long names and no backend stops every sync of the nftables proxy.
version: 1
steps:
  - together:
      - start: {name: web, nodes: [worker]}
      - apply: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}}
  - apply:
      apiVersion: v1
      kind: Service
      metadata:
        name: a-service-whose-name-is-just-as-long-as-a-dns-label-may-ever-be
        namespace: a-namespace-whose-name-is-just-as-long-as-a-dns-label-may-be
      spec: {selector: {app: none}, ports: [{name: http, port: 80}]}
