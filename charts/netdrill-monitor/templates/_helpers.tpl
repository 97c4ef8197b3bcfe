{{/* The labels of everything, by which `netdrill monitor uninstall` finds it. */}}
{{- define "netdrill.labels" -}}
app.kubernetes.io/name: netdrill-monitor
netdrill.monitor: {{ .Release.Namespace | quote }}
{{- end }}

{{/* The metadata of an object in the monitor's namespace. It takes the root, a name, and perhaps more labels. */}}
{{- define "netdrill.metadata" -}}
metadata:
  name: {{ .name }}
  namespace: {{ .root.Release.Namespace | quote }}
  labels:
    {{- include "netdrill.labels" .root | nindent 4 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}

{{/* What all pods have in common. It takes the root and a component's values. */}}
{{- define "netdrill.pod" -}}
enableServiceLinks: false
terminationGracePeriodSeconds: 10
{{- $optional := dict
  "securityContext" .root.Values.podSecurityContext
  "imagePullSecrets" .root.Values.imagePullSecrets
  "priorityClassName" .root.Values.priorityClassName
  "nodeSelector" .values.nodeSelector
  "tolerations" .values.tolerations }}
{{- range $field, $value := $optional }}
{{- if $value }}
{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{/* What all containers have in common. It takes the same. */}}
{{- define "netdrill.container" -}}
image: {{ required "the value image must name what `netdrill agent-image --push` pushed" .root.Values.image | quote }}
resources: {{ toJson .values.resources }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
env:
  - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
  - {name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
  - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
  - {name: POD_IPS, valueFrom: {fieldRef: {fieldPath: status.podIPs}}}
  - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
{{- end }}

{{/* A pod's labels. It takes the root and a component's name. A mesh's sidecar would route in the proxy's place. */}}
{{- define "netdrill.podLabels" -}}
{{ include "netdrill.labels" .root }}
app.kubernetes.io/component: {{ .component }}
sidecar.istio.io/inject: "false"
istio.io/dataplane-mode: none
{{- end }}

{{/* Keeps a component's pods on different nodes, where there are enough. It takes the component's name. */}}
{{- define "netdrill.apart" -}}
affinity:
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        podAffinityTerm:
          topologyKey: kubernetes.io/hostname
          labelSelector: {matchLabels: {app.kubernetes.io/component: {{ . }}}}
{{- end }}

{{/* A binding to the controller, and its role up to the rules. It takes the root, a name and, but for a ClusterRole, a namespace. */}}
{{- define "netdrill.boundRole" -}}
{{- $kind := ternary "Role" "ClusterRole" (hasKey . "namespace") }}
{{- $metadata := merge (pick . "name" "namespace") (dict "labels" (include "netdrill.labels" .root | fromYaml)) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote .name }}}
subjects: [{kind: ServiceAccount, name: netdrill-monitor, namespace: {{ quote .root.Release.Namespace }}}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
{{- end }}
