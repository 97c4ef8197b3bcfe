# kubernetes#128825: a port that a sidecar names is left out of the EndpointSlice.
apiVersion: v1
kind: Pod
metadata: {name: web, labels: {app: web}}
spec:
  initContainers:
    - {name: sidecar, image: sidecar, restartPolicy: Always, ports: [{name: side, containerPort: 7000}]}
  containers:
    - {name: web, image: web, ports: [{name: http, containerPort: 8080}]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports:
    - {name: http, port: 80, targetPort: http}
    - {name: side, port: 81, targetPort: side}
