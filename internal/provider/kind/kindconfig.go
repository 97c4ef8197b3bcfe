package kind

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

func (b *boot) kindConfig() *v1alpha4.Cluster {
	c, machine := b.cluster, b.machine
	own := c.Profile.Kind
	proxyMode := c.Profile.ProxyMode
	if !c.Profile.KubeadmDeploysKubeProxy() {
		proxyMode = profile.NoKubeProxy
	}
	config := &v1alpha4.Cluster{
		Name:          c.Name,
		FeatureGates:  own.FeatureGates,
		RuntimeConfig: own.RuntimeConfig,
		Networking: v1alpha4.Networking{
			DisableDefaultCNI: !c.Profile.CNI.InstalledByKind(),
			IPFamily:          v1alpha4.ClusterIPFamily(c.Profile.IPFamily),
			APIServerAddress:  "127.0.0.1", // even for a cluster without IPv4, as the host may have no IPv6
			KubeProxyMode:     v1alpha4.ProxyMode(proxyMode),
			PodSubnet:         inEachFamily(c, c.Profile.PodSubnet),
			ServiceSubnet:     inEachFamily(c, c.Profile.ServiceSubnet),
			DNSSearch:         &[]string{}, // the host's search domains mean nothing behind the seal
		},
		KubeadmConfigPatches: slices.Concat(
			own.Patches.Merge, timingPatches(c.Profile.Timings), enablingPatches(c.Profile, machine), c.Profile.KubeadmPatches),
		KubeadmConfigPatchesJSON6902:    own.Patches.JSON,
		ContainerdConfigPatches:         slices.Clone(own.Containerd),
		ContainerdConfigPatchesJSON6902: own.ContainerdJSON,
	}
	if !machine.MayLowerOOMScore {
		config.ContainerdConfigPatches = append(config.ContainerdConfigPatches, "[plugins.\"io.containerd.grpc.v1.cri\"]\nrestrict_oom_score_adj = true")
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
		ownNode := own.Nodes[node.Name]
		config.Nodes = append(config.Nodes, v1alpha4.Node{
			Role: role, Image: b.slot.nodeImage(), Labels: ownNode.Labels,
			KubeadmConfigPatches:         append(slices.Clone(ownNode.Patches.Merge), "kind: InitConfiguration"+rename, "kind: JoinConfiguration"+rename),
			KubeadmConfigPatchesJSON6902: ownNode.Patches.JSON,
		})
	}
	return config
}

// inEachFamily lists a subnet in each of a cluster's families, with commas between.
func inEachFamily(c *cluster.Cluster, subnet func(model.Family) netip.Prefix) string {
	var subnets []string
	for _, family := range c.Families() {
		subnets = append(subnets, subnet(family).String())
	}
	return strings.Join(subnets, ",")
}

// enablingPatches turn on what the profile needs and its release has off.
func enablingPatches(p profile.Profile, machine wire.Machine) (patches []string) {
	if machine.CgroupVersion == 1 && !p.Before("1.31") {
		patches = append(patches, "kind: KubeletConfiguration\nfailCgroupV1: false")
	}
	switch {
	case p.ProxyMode == profile.NFTables && p.Before("1.31"):
		patches = append(patches, "kind: KubeProxyConfiguration\nfeatureGates: {NFTablesProxyMode: true}")
	case p.ProxyMode == profile.IPVS:
		// Or every node would answer ARP for every load-balancer address.
		patches = append(patches, "kind: KubeProxyConfiguration\nipvs: {strictARP: true}")
	}
	return patches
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
ipvs: {minSyncPeriod: %[1]s, syncPeriod: %[2]s}
`, t.MinSyncPeriod, t.SyncPeriod),
	}
}
