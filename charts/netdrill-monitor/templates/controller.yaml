{{- $shared := dict "root" $ "values" .Values.controller }}
{{- $settings := pick .Values "interval" "deadline" "staleAfter" "watch" "hostNetwork" }}
{{- $_ := set $settings "agent" (pick .Values.agent "nodeSelector" "tolerations") }}
# The controller fills this with the keys by which it and the agents know each other.
apiVersion: v1
kind: Secret
{{ include "netdrill.metadata" (dict "root" $ "name" "netdrill-monitor") }}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
{{ include "netdrill.metadata" (dict "root" $ "name" "netdrill-monitor") }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "netdrill.metadata" (dict "root" $ "name" "netdrill-controller") }}
spec:
  replicas: {{ .Values.controller.replicas }}
  selector:
    matchLabels: {app.kubernetes.io/name: netdrill-monitor, app.kubernetes.io/component: controller}
  template:
    metadata:
      labels:
        {{- include "netdrill.podLabels" (dict "root" $ "component" "controller") | nindent 8 }}
      annotations:
        linkerd.io/inject: disabled
        {{- if not .Values.prometheusOperator.enabled }}
        prometheus.io/scrape: "true"
        prometheus.io/port: "9780"
        {{- end }}
    spec:
      {{- include "netdrill.pod" $shared | nindent 6 }}
      {{- include "netdrill.apart" "controller" | nindent 6 }}
      serviceAccountName: netdrill-monitor
      containers:
        - name: controller
          {{- include "netdrill.container" $shared | nindent 10 }}
          command: [/netdrill-controller]
          args:
            - --namespace=$(POD_NAMESPACE)
            - --pod=$(POD_NAME)
            - {{ print "--settings=" (toJson $settings) | toJson }}
          ports: [{name: metrics, containerPort: 9780}]
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
