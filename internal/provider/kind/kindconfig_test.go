package kind

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider/cni"
)

func configOf(g Gomega, name, kubernetes string) (config *v1alpha4.Cluster, patches string) {
	p, err := profile.Load(name)
	g.Expect(err).NotTo(HaveOccurred())
	p.Kubernetes = kubernetes
	spec := Spec{Profile: p}
	slot := &Slot{name: "netdrill-test"}
	config = (&boot{slot: slot, spec: spec, cluster: slot.describe(spec), machine: wire.Machine{CgroupVersion: 1}}).kindConfig()
	return config, strings.Join(config.KubeadmConfigPatches, "\n")
}

func TestKindInstallsOnlyItsOwnCNI(t *testing.T) {
	g := NewWithT(t)
	config, patches := configOf(g, "kindnet-ipvs", "v1.37.0")
	g.Expect(config.Networking).To(And(HaveField("DisableDefaultCNI", false), HaveField("KubeProxyMode", v1alpha4.IPVSProxyMode)))
	g.Expect(patches).To(And(ContainSubstring("ipvs: {minSyncPeriod: 1s, syncPeriod: 5s}"), ContainSubstring("strictARP: true")))
	config, _ = configOf(g, "calico-iptables", "v1.37.0")
	g.Expect(config.Networking.DisableDefaultCNI).To(BeTrue())
}

func TestEveryNodeRunsTheConfinedImage(t *testing.T) {
	g := NewWithT(t)
	config, _ := configOf(g, "flannel-iptables", "v1.37.0")
	g.Expect(config.Nodes).To(HaveEach(HaveField("Image", "netdrill-test-node")))
}

func TestEachReleaseGetsOnlyTheSettingsThatItKnows(t *testing.T) {
	g := NewWithT(t)
	_, patches := configOf(g, "flannel-nftables", "v1.30.3")
	g.Expect(patches).To(And(ContainSubstring("NFTablesProxyMode"), Not(ContainSubstring("failCgroupV1"))))
	_, patches = configOf(g, "flannel-nftables", "v1.31.0")
	g.Expect(patches).To(And(Not(ContainSubstring("NFTablesProxyMode")), ContainSubstring("failCgroupV1")))
}

func TestEveryBuiltInCNIsManifestRenders(t *testing.T) {
	for name, holds := range map[string]string{
		"flannel-iptables": "10.244.0.0/16", "ptp-nftables-dual": "control-plane,192.0.2.1,10.244.0.0/16",
		"calico-iptables": `"KUBERNETES_SERVICE_HOST":"192.0.2.1"`, "kindnet-iptables": "null",
	} {
		g := NewWithT(t)
		p, err := profile.Load(name)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(renderCNI(p, cni.BuiltIn{Image: "cni"})).To(ContainSubstring(holds))
	}
}
