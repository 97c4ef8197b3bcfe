{{- /* Outside the monitor's namespace, that tells one monitor's objects from another's. */}}
{{- $prefix := print "netdrill-monitor:" .Release.Namespace }}
apiVersion: v1
kind: ServiceAccount
{{ include "netdrill.metadata" (dict "root" $ "name" "netdrill-monitor") }}
---
{{ include "netdrill.boundRole" (dict "root" $ "name" "netdrill-monitor" "namespace" .Release.Namespace) }}
rules:
  - {apiGroups: [""], resources: [services], verbs: [create, patch, list, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, delete]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [watch]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [netdrill-monitor], verbs: [get, update]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [netdrill-monitor], verbs: [get, update]}
---
{{ include "netdrill.boundRole" (dict "root" $ "name" $prefix) }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
---
# Kubernetes keeps a node's Events in the namespace "default".
{{ include "netdrill.boundRole" (dict "root" $ "name" (print $prefix ":events") "namespace" "default") }}
rules:
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
{{- range uniq (default list .Values.watch) }}
---
{{ include "netdrill.boundRole" (dict "root" $ "name" (print $prefix ":watch:" (base .)) "namespace" (dir .)) }}
rules:
  - {apiGroups: [""], resources: [services], resourceNames: [{{ base . | quote }}], verbs: [get]}
{{- end }}
