# A database fails over by a move of its label, and a Deployment then replaces a pod that has failed.
version: 1
steps:
  - together:
      - start: {name: left, nodes: [worker], labels: {role: primary}}
      - start: {name: right, nodes: [worker2], labels: {role: standby}}
      - apply:
          - apiVersion: v1
            kind: Service
            metadata: {name: primary}
            spec: {selector: {role: primary}, ports: [{name: sql, port: 5432, targetPort: 7000}]}
          - apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              replicas: 2
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec:
                  containers:
                    - {name: web, image: web, ports: [{name: http, containerPort: 80}], readinessProbe: {httpGet: {port: http}}}
          - apiVersion: v1
            kind: Service
            metadata: {name: web}
            spec: {selector: {app: web}, ports: [{port: 80, targetPort: http}]}
  - together:
      - label: {backend: left, labels: {role: standby}}
      - label: {backend: right, labels: {role: primary}}
  - fail: web-0
