apiVersion: v1
kind: ServiceAccount
metadata: {name: routed}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: routed}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: routed}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: routed}
subjects: [{kind: ServiceAccount, name: routed, namespace: "${NETDRILL_NAMESPACE}"}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: routed}
data:
  net-conf.json: '{"Network": "${NETDRILL_POD_SUBNET}", "Backend": {"Type": "host-gw"}}'
  attach.sh: |
    until [ -s /run/flannel/subnet.env ]; do sleep 0.2; done
    . /run/flannel/subnet.env
    cat > /etc/cni/net.d/routed.new <<END
    {"name": "routed", "cniVersion": "1.0.0", "plugins": [{
      "type": "ptp", "mtu": $FLANNEL_MTU,
      "ipam": {"type": "host-local", "subnet": "${FLANNEL_SUBNET%.*}.0/24", "routes": [{"dst": "0.0.0.0/0"}]}
    }]}
    END
    mv /etc/cni/net.d/routed.new /etc/cni/net.d/10-routed.conflist
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: routed}
spec:
  selector: {matchLabels: {app: routed}}
  template:
    metadata: {labels: {app: routed}}
    spec:
      serviceAccountName: routed
      hostNetwork: true
      priorityClassName: system-node-critical
      tolerations: [{operator: Exists}]
      containers:
        - name: flanneld
          image: ${NETDRILL_CNI_IMAGE}
          command: [/opt/bin/flanneld, --ip-masq, --kube-subnet-mgr, --healthz-port=8081]
          env:
            - {name: KUBERNETES_SERVICE_HOST, value: "${NETDRILL_API_HOST}"}
            - {name: KUBERNETES_SERVICE_PORT, value: "${NETDRILL_API_PORT}"}
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          lifecycle: {postStart: {exec: {command: [timeout, "60", sh, -eu, /etc/kube-flannel/attach.sh]}}}
          readinessProbe: {httpGet: {path: /readyz, port: 8081}, periodSeconds: 1}
          securityContext: {capabilities: {add: [NET_ADMIN, NET_RAW]}}
          volumeMounts:
            - {name: config, mountPath: /etc/kube-flannel}
            - {name: state, mountPath: /run/flannel}
            - {name: cni, mountPath: /etc/cni/net.d}
      volumes:
        - {name: config, configMap: {name: routed}}
        - {name: state, emptyDir: {}}
        - {name: cni, hostPath: {path: /etc/cni/net.d}}
