apiVersion: v1
kind: Namespace
metadata:
  name: {{.Namespace}}
{{- range .Clients}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{.Name}}
  namespace: {{$.Namespace}}
spec:
  selector:
    matchLabels: {app: {{.Name}}}
  template:
    metadata:
      labels: {app: {{.Name}}}
    spec:
      hostNetwork: {{.HostNetwork}}
      automountServiceAccountToken: false
      enableServiceLinks: false
      tolerations: [{operator: Exists, effect: NoExecute}, {key: node-role.kubernetes.io/control-plane}]
      containers:
        - name: agent
          image: {{json $.Image}}
          imagePullPolicy: Never
          args: [serve, "--control={{.Socket}}"{{if not .HostNetwork}}, "--tcp=:{{$.Port}}"{{end}}]
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          resources:
            requests: {cpu: 100m}
          volumeMounts: [{name: sockets, mountPath: {{$.SocketDir}}}]
      volumes: [{name: sockets, hostPath: {path: {{$.SocketDir}}, type: DirectoryOrCreate}}]
{{- end}}
