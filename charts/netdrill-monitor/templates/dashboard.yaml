{{- if .Values.grafana.enabled }}
apiVersion: v1
kind: ConfigMap
{{ include "netdrill.metadata" (dict "root" $ "name" "netdrill-dashboard" "labels" .Values.grafana.labels) }}
data:
  netdrill.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
