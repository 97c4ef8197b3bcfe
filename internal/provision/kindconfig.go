package provision

import (
	"fmt"
	"net/netip"
	"slices"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/netdrill/netdrill/framework/profile"
)

var (
	podSubnet     = netip.MustParsePrefix("10.244.0.0/16")
	serviceSubnet = netip.MustParsePrefix("10.96.0.0/16")
)

func (b *boot) kindConfig() *v1alpha4.Cluster {
	c, machine := b.cluster, b.machine
	config := &v1alpha4.Cluster{
		Name: c.Name,
		Networking: v1alpha4.Networking{
			DisableDefaultCNI: true,
			KubeProxyMode:     v1alpha4.ProxyMode(c.Profile.ProxyMode),
			PodSubnet:         podSubnet.String(),
			ServiceSubnet:     serviceSubnet.String(),
			DNSSearch:         &[]string{}, // the host's search domains mean nothing behind the seal
		},
		KubeadmConfigPatches: append(timingPatches(c.Profile.Timings), c.Profile.KubeadmPatches...),
	}
	if machine.CgroupVersion == 1 {
		config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, "kind: KubeletConfiguration\nfailCgroupV1: false")
	}
	if !machine.MayLowerOOMScore {
		config.ContainerdConfigPatches = []string{"[plugins.\"io.containerd.grpc.v1.cri\"]\nrestrict_oom_score_adj = true"}
	}
	if b.highlyAvailable() {
		config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, "kind: ClusterConfiguration\ncontrolPlaneEndpoint: "+b.apiEndpoint().String())
	}
	for i, node := range slices.Concat(c.Nodes[:1], c.Workers(), b.laterControlPlanes()) {
		role := v1alpha4.WorkerRole
		if i == 0 {
			role = v1alpha4.ControlPlaneRole
		}
		// Nodes go by their short names in the API too, so that messages, profiles and kubectl agree.
		rename := fmt.Sprintf("\nnodeRegistration: {name: %s}", node.Name)
		config.Nodes = append(config.Nodes, v1alpha4.Node{
			Role: role, Image: b.spec.Images.Node,
			KubeadmConfigPatches: []string{"kind: InitConfiguration" + rename, "kind: JoinConfiguration" + rename},
		})
	}
	return config
}

// timingPatches name no API version, so kind converts them to whichever one the release's kubeadm reads.
func timingPatches(t profile.Timings) []string {
	return []string{
		fmt.Sprintf(`kind: ClusterConfiguration
apiServer:
  extraArgs:
    default-not-ready-toleration-seconds: "%[1]d"
    default-unreachable-toleration-seconds: "%[1]d"
controllerManager:
  extraArgs:
    node-monitor-period: %[2]s
    node-monitor-grace-period: %[3]s
    node-eviction-rate: "%[4]g"
`, int(t.Toleration.Seconds()), t.NodeMonitorPeriod, t.NodeMonitorGrace, 1/t.TaintInterval.Seconds()),

		fmt.Sprintf(`kind: KubeletConfiguration
nodeLeaseDurationSeconds: %d
nodeStatusUpdateFrequency: %s
`, int(t.NodeLease.Seconds()), t.NodeStatusUpdate),

		fmt.Sprintf(`kind: KubeProxyConfiguration
iptables: {minSyncPeriod: %[1]s, syncPeriod: %[2]s}
nftables: {minSyncPeriod: %[1]s, syncPeriod: %[2]s}
`, t.MinSyncPeriod, t.SyncPeriod),
	}
}
