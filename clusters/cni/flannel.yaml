# flannel in VXLAN mode. Pods are attached by the bridge plugin directly, configured as flannel's own CNI shim would
# configure it.
apiVersion: v1
kind: ServiceAccount
metadata: {name: flannel, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: flannel}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get]}
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: flannel}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: flannel}
subjects:
  - {kind: ServiceAccount, name: flannel, namespace: kube-system}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: flannel, namespace: kube-system}
data:
  net-conf.json: |
    {"Network": "${NETDRILL_POD_SUBNET}", "Backend": {"Type": "vxlan"}}
  configure-cni.sh: |
    set -eu
    until [ -s /run/flannel/subnet.env ]; do sleep 0.2; done
    . /run/flannel/subnet.env
    gateway=${FLANNEL_SUBNET%/*}
    subnet=${gateway%.*}.0/${FLANNEL_SUBNET#*/}
    cat > /etc/cni/net.d/flannel.new <<END
    {
      "name": "cbr0",
      "cniVersion": "1.0.0",
      "plugins": [
        {
          "type": "bridge", "mtu": $FLANNEL_MTU, "isDefaultGateway": true, "hairpinMode": true,
          "ipam": {"type": "host-local", "subnet": "$subnet", "routes": [{"dst": "$FLANNEL_NETWORK"}]}
        },
        {"type": "portmap", "capabilities": {"portMappings": true}}
      ]
    }
    END
    mv /etc/cni/net.d/flannel.new /etc/cni/net.d/10-flannel.conflist
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: flannel, namespace: kube-system}
spec:
  selector:
    matchLabels: {app: flannel}
  template:
    metadata:
      labels: {app: flannel}
    spec:
      serviceAccountName: flannel
      hostNetwork: true
      priorityClassName: system-node-critical
      tolerations: [{operator: Exists}]
      containers:
        - name: flanneld
          image: "${NETDRILL_CNI_IMAGE}"
          imagePullPolicy: Never
          # flanneld asks the API server directly, so that the pod network does not wait on the proxy under test.
          command: [/opt/bin/flanneld, --ip-masq, --kube-subnet-mgr, --healthz-port=8081]
          env:
            - {name: KUBERNETES_SERVICE_HOST, value: "${NETDRILL_API_HOST}"}
            - {name: KUBERNETES_SERVICE_PORT, value: "${NETDRILL_API_PORT}"}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
          lifecycle:
            postStart:
              exec: {command: [timeout, "60", sh, /etc/kube-flannel/configure-cni.sh]}
          readinessProbe:
            httpGet: {path: /readyz, port: 8081}
            periodSeconds: 1
          resources:
            requests: {cpu: 100m}
          securityContext:
            capabilities: {add: [NET_ADMIN, NET_RAW]}
          volumeMounts:
            - {name: config, mountPath: /etc/kube-flannel}
            - {name: state, mountPath: /run/flannel}
            - {name: cni, mountPath: /etc/cni/net.d}
            - {name: xtables-lock, mountPath: /run/xtables.lock}
      volumes:
        - {name: config, configMap: {name: flannel}}
        - {name: state, hostPath: {path: /run/flannel}}
        - {name: cni, hostPath: {path: /etc/cni/net.d}}
        - {name: xtables-lock, hostPath: {path: /run/xtables.lock, type: FileOrCreate}}
