package profile_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
)

// A gate accepts only the skips that a profile predicts.
func TestAProfileKnowsWhetherAddressesCanBeReused(t *testing.T) {
	for cni, lacks := range map[*profile.CNI]bool{
		{Name: profile.Flannel}:       false,
		{Name: profile.Cilium}:        true,
		{Name: "mine"}:                false,
		{Name: "mine", OwnIPAM: true}: true,
	} {
		lacking := profile.Profile{CNI: *cni}.Lacks(profile.AddressReuse) != ""
		NewWithT(t).Expect(lacking).To(Equal(lacks), "%+v", *cni)
	}
}

func TestBuiltInProfilesPredictWhatTheyLack(t *testing.T) {
	all := []profile.Capability{profile.NetworkPolicies, profile.SameZone, profile.SameNode, profile.HostPorts, profile.SCTP}
	for name, lacking := range map[string][]profile.Capability{
		"flannel-iptables":  {profile.NetworkPolicies},
		"ptp-nftables-ipv6": {profile.NetworkPolicies},
		"cilium-iptables":   {profile.HostPorts, profile.SCTP},
		"cilium-ebpf":       {profile.SCTP},
	} {
		g := NewWithT(t)
		p, err := profile.Load(name)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(slices.DeleteFunc(slices.Clone(all), func(c profile.Capability) bool { return p.Lacks(c) == "" })).To(Equal(lacking), name)
	}
}

func TestZonesAreGivenInTurnUnlessAKindConfigNamesThem(t *testing.T) {
	g := NewWithT(t)
	p := profile.Profile{ProxyMode: profile.IPTables, Kubernetes: "1.33", Nodes: profile.Nodes{Workers: 2}}
	zones := func() []string { return []string{p.ZoneOf("control-plane"), p.ZoneOf("worker"), p.ZoneOf("worker2")} }
	g.Expect(zones()).To(Equal([]string{"zone-a", "zone-b", "zone-a"}))
	g.Expect(p.Lacks(profile.SameZone)).To(BeEmpty())
	g.Expect(p.Lacks(profile.SameNode)).To(ContainSubstring("before 1.34"))

	p.Nodes.Zones = []string{"only"}
	g.Expect(p.Lacks(profile.SameZone)).To(ContainSubstring("has one zone"))
	p.Kind.Nodes = map[string]profile.KindNode{"worker2": {Labels: map[string]string{"topology.kubernetes.io/zone": "own"}}}
	g.Expect(zones()).To(Equal([]string{"only", "only", "own"}))
}
