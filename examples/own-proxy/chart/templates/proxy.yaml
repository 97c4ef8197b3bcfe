apiVersion: v1
kind: ServiceAccount
metadata: {name: proxy}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: proxy}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:node-proxier"}
subjects:
  - kind: ServiceAccount
    name: proxy
    namespace: {{ .Release.Namespace }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: proxy}
data:
  config.yaml: |
    apiVersion: kubeproxy.config.k8s.io/v1alpha1
    kind: KubeProxyConfiguration
    clientConnection: {kubeconfig: /etc/proxy/kubeconfig}
    clusterCIDR: {{ .Values.podSubnet }}
    # The size of the conntrack table is the host's setting, which a node may not change.
    conntrack: {maxPerCore: 0}
    mode: {{ .Values.mode }}
    {{ .Values.mode }}:
      minSyncPeriod: {{ .Values.minSyncPeriod }}
      syncPeriod: {{ .Values.syncPeriod }}
  kubeconfig: |
    apiVersion: v1
    kind: Config
    current-context: default
    contexts: [{name: default, context: {cluster: default, user: default}}]
    users: [{name: default, user: {tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token}}]
    clusters:
      - name: default
        cluster:
          server: {{ .Values.apiServer }}
          certificate-authority: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: proxy}
spec:
  selector: {matchLabels: {app: proxy}}
  template:
    metadata: {labels: {app: proxy}}
    spec:
      serviceAccountName: proxy
      hostNetwork: true
      priorityClassName: system-node-critical
      tolerations: [{operator: Exists}]
      containers:
        - name: proxy
          image: {{ .Values.image }}
          command: [/usr/local/bin/kube-proxy, --config=/etc/proxy/config.yaml, --hostname-override=$(NODE_NAME)]
          args: {{ .Values.extraArgs | default list | toJson }}
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          securityContext: {privileged: true}
          volumeMounts:
            - {name: config, mountPath: /etc/proxy}
            - {name: lock, mountPath: /run/xtables.lock}
      volumes:
        - {name: config, configMap: {name: proxy}}
        - {name: lock, hostPath: {path: /run/xtables.lock, type: FileOrCreate}}
