kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
name: dev
networking:
  disableDefaultCNI: true
  kubeProxyMode: nftables
  podSubnet: 10.32.0.0/16
  serviceSubnet: 10.33.0.0/16
kubeadmConfigPatches:
  - |
    kind: KubeProxyConfiguration
    nftables:
      minSyncPeriod: 2s
  - |
    kind: KubeletConfiguration
    maxPods: 200
nodes:
  - role: control-plane
    extraPortMappings:
      - {containerPort: 30080, hostPort: 8080}
  - role: worker
    labels: {tier: edge}
    extraMounts:
      - {hostPath: motd, containerPath: /etc/dev/motd}
  - role: worker
