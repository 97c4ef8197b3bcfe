{{- $shared := dict "root" $ "values" .Values.backend }}
{{- $ports := list }}
{{- range until 20 }}
{{- $ports = append $ports (print ":" (add 7000 .)) }}
{{- end }}
{{- range $slot := list "a" "b" "c" }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "netdrill.metadata" (dict "root" $ "name" (print "netdrill-backend-" $slot)) }}
spec:
  replicas: 1
  strategy: {type: Recreate} # the canary selects a slot, which must not have two pods
  selector:
    matchLabels: {app.kubernetes.io/name: netdrill-monitor, netdrill.slot: {{ $slot }}}
  template:
    metadata:
      labels:
        {{- include "netdrill.podLabels" (dict "root" $ "component" "backend") | nindent 8 }}
        netdrill.slot: {{ $slot }}
      annotations: {linkerd.io/inject: disabled}
    spec:
      {{- include "netdrill.pod" $shared | nindent 6 }}
      {{- include "netdrill.apart" "backend" | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: backend
          {{- include "netdrill.container" $shared | nindent 10 }}
          # It has no HTTP port, at which any pod could give it orders.
          args: [serve, "--udp={{ join "," $ports }}", "--tcp={{ join "," $ports }}"]
          readinessProbe:
            tcpSocket: {port: {{ trimPrefix ":" (last $ports) }}} # the last that it opens
            periodSeconds: 2
{{- end }}
