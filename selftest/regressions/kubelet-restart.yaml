# kubernetes#100277: a restart of kubelet makes a ready pod unready until its probe has passed anew.
version: 1
steps:
  - apply:
      - apiVersion: v1
        kind: Pod
        metadata: {name: web, labels: {app: web}}
        spec:
          nodeName: worker
          containers:
            - name: web
              image: web
              readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1, successThreshold: 4}
      - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}}
  - wait: 5s # the fix spares only containers that are over 10 s old
  - inject: {fault: restart-kubelet, node: worker}
