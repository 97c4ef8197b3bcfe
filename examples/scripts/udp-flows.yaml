# UDP flows must follow a new target port, leave an unready backend, and be refused once the last one has gone.
version: 1
steps:
  - start: {name: syslog, nodes: [worker, worker2]}
  - apply:
      apiVersion: v1
      kind: Service
      metadata: {name: syslog}
      spec:
        type: NodePort
        selector: {app: syslog}
        ports: [{port: 514, targetPort: 6000, protocol: UDP}]
  - patch:
      kind: Service
      metadata: {name: syslog}
      spec:
        ports: [{port: 514, targetPort: 6001, protocol: UDP}]
  - unready: syslog-0
  - unready: syslog-1
