{{- $shared := dict "root" $ "values" .Values.agent }}
{{- range $component := ternary (list "agent" "node-agent") (list "agent") (eq .Values.hostNetwork true) }}
---
apiVersion: apps/v1
kind: DaemonSet
{{ include "netdrill.metadata" (dict "root" $ "name" (print "netdrill-" $component)) }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: netdrill-monitor, app.kubernetes.io/component: {{ $component }}}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 25%}
  template:
    metadata:
      labels:
        {{- include "netdrill.podLabels" (dict "root" $ "component" $component) | nindent 8 }}
      annotations: {linkerd.io/inject: disabled}
    spec:
      {{- include "netdrill.pod" $shared | nindent 6 }}
      automountServiceAccountToken: false
      {{- if eq $component "node-agent" }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      containers:
        - name: agent
          {{- include "netdrill.container" $shared | nindent 10 }}
          args: [serve, "--rounds=:9781", "--hosts=$(POD_IPS)", "--keys=/keys"]
          ports: [{name: orders, containerPort: 9781}]
          startupProbe: {tcpSocket: {port: orders}, periodSeconds: 1, failureThreshold: 60}
          volumeMounts: [{name: keys, mountPath: /keys, readOnly: true}]
      volumes:
        - name: keys
          secret:
            secretName: netdrill-monitor
            items:
              - {key: agent.crt, path: agent.crt}
              - {key: agent.key, path: agent.key}
              - {key: controller.crt, path: controller.crt}
{{- end }}
