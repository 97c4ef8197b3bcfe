{{- if .Values.prometheusOperator.enabled }}
{{- $metadata := dict "root" $ "name" "netdrill-monitor" "labels" .Values.prometheusOperator.labels }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "netdrill.metadata" $metadata }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: netdrill-monitor, app.kubernetes.io/component: controller}
  podMetricsEndpoints:
    - port: metrics
      interval: 5s
      honorLabels: true # "node" and "service" name what was probed, and not where the controller runs
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "netdrill.metadata" $metadata }}
spec:
  {{- .Files.Get "files/rules.yaml" | nindent 2 }}
{{- end }}
