package model_test

import (
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/model"
)

func TestAPreferenceFallsBackFromNodeToZoneToAll(t *testing.T) {
	for name, test := range map[string]struct {
		prefers model.Preference
		// zones are those of the nodes a, b and c. The first two have a backend each.
		zones    [3]string
		client   string
		aUnready bool
		want     []string
	}{
		"its own zone":               {model.SameZone, [3]string{"x", "y", "y"}, "c", false, []string{"web-b"}},
		"all of its own zone":        {model.SameZone, [3]string{"x", "x", "y"}, "a", false, []string{"web-a", "web-b"}},
		"a zone without backends":    {model.SameZone, [3]string{"x", "y", "z"}, "c", false, []string{"web-a", "web-b"}},
		"a zone without a ready one": {model.SameZone, [3]string{"x", "y", "x"}, "c", true, []string{"web-b"}},
		"no zones":                   {model.SameZone, [3]string{}, "a", false, []string{"web-a", "web-b"}},
		"its own node":               {model.SameNode, [3]string{"x", "x", "x"}, "a", false, []string{"web-a"}},
		"the zone of a node without": {model.SameNode, [3]string{"x", "y", "x"}, "c", false, []string{"web-a"}},
		"all for one with neither":   {model.SameNode, [3]string{"x", "y", "z"}, "c", false, []string{"web-a", "web-b"}},
	} {
		state := cluster()
		state.FollowsPreferences = true
		state.Nodes = []model.Node{{Name: "a", Zone: test.zones[0]}, {Name: "b", Zone: test.zones[1]}, {Name: "c", Zone: test.zones[2]}}
		state.Services[0].Prefers = test.prefers
		state.Services[0].Uneven = true
		state.Pods[0].Ready = !test.aUnready

		g := NewWithT(t)
		expected := state.Expect(podOn(test.client), clusterIP)
		g.Expect(backendNames(expected)).To(Equal(test.want), name)
		g.Expect(expected.Uneven).To(BeFalse(), name)
		g.Expect(backendNames(state.Expect(outside, nodePort(test.client)))).To(Equal(test.want), "%s, at its node port", name)
	}
}

func TestAProxyMayIgnoreAPreferenceUnlessItIsKnownNotTo(t *testing.T) {
	state := cluster()
	state.Services[0].Prefers = model.SameNode
	NewWithT(t).Expect(backendNames(state.Expect(podOn("a"), clusterIP))).To(ConsistOf("web-a", "web-b"))
}

func TestAPolicyAdmitsOnlyWhomItNames(t *testing.T) {
	g, state := NewWithT(t), edited(externalLocal)
	state.Policies = []model.Policy{{
		Isolates: []netip.Addr{state.Pods[0].Address, state.Pods[1].Address},
		Rules:    []model.Rule{{Pods: []netip.Addr{ip("10.244.1.6")}, Blocks: []model.Block{{Range: netip.PrefixFrom(outside.Address, 32)}}}},
	}}
	db := model.Client{Vantage: model.InPod, Node: "a", Pod: "db", Address: ip("10.244.1.6")}
	stranger := model.Client{Vantage: model.Outside, Address: outside.Address.Next()}
	ownNode := model.Client{Vantage: model.OnNode, Node: "a"}
	direct := model.Target{Route: model.ByPodIP, Protocol: model.HTTP, Address: state.Pods[0].Address, Port: 8080}

	g.Expect(state.Expect(db, clusterIP).Backends).To(HaveLen(2))
	g.Expect(state.Expect(outside, nodePort("a")).Backends).To(HaveLen(1))
	g.Expect(state.Expect(ownNode, direct).Backends).To(HaveLen(1), "kubelet's probes")
	for _, denied := range []model.Expectation{state.Expect(podOn("a"), clusterIP), state.Expect(podOn("a"), direct), state.Expect(stranger, nodePort("a"))} {
		g.Expect(denied).To(And(HaveField("Forbidden", true), HaveField("Backends", BeEmpty())))
	}

	g.Expect(state.Unknown(podOn("a"), clusterIP)).To(BeEmpty())
	g.Expect(state.Unknown(stranger, nodePort("a"))).To(BeEmpty())
	g.Expect(state.Unknown(ownNode, clusterIP)).To(ContainSubstring("another node"))
	state.Services[0].ExternalLocal = false
	g.Expect(state.Unknown(stranger, nodePort("a"))).To(ContainSubstring("the client's address or another"))
}

func TestEachTypeOfRecord(t *testing.T) {
	const web = "web.test.svc.cluster.local"
	state := cluster()
	state.Services[0].DualStack = true
	state.Services[0].ClusterIPv6 = ip("fd00::7")
	state.Services = append(state.Services, model.Service{Name: "alias", Alias: web})
	named := edited(headless)
	named.Services[0].ClusterIP = netip.Addr{}
	records := func(s model.State, service, name string, kind model.RecordType) []string {
		return s.Expect(podOn("a"), model.Target{Route: model.ByName, Service: service, Lookup: model.Lookup{Name: name, Type: kind}}).Records
	}

	g := NewWithT(t)
	g.Expect(records(state, "web", web, model.AsResolver)).To(Equal([]string{"10.96.0.7", "fd00::7"}))
	g.Expect(records(state, "web", web, model.CNAME)).To(BeEmpty())
	g.Expect(records(state, "alias", "alias.test.svc.cluster.local", model.CNAME)).To(Equal([]string{web}))
	g.Expect(records(state, "alias", "alias.test.svc.cluster.local", model.AAAA)).To(Equal([]string{"fd00::7"}))
	g.Expect(records(state, "web", "7.0.96.10.in-addr.arpa", model.PTR)).To(Equal([]string{web}))
	g.Expect(records(named, "web", "5.1.244.10.in-addr.arpa", model.PTR)).To(Equal([]string{"web-a." + web}))
	g.Expect(records(named, "web", "5.2.244.10.in-addr.arpa", model.PTR)).To(BeEmpty(), "a pod of another subdomain")
	// RFC 3596's example.
	g.Expect(model.ReverseName(ip("4321:0:1:2:3:4:567:89ab"))).To(Equal("b.a.9.8.7.6.5.0.4.0.0.0.3.0.0.0.2.0.0.0.1.0.0.0.0.0.0.0.1.2.3.4.ip6.arpa"))
}

func TestAHostsAddressMayHideTheClientUnlessThePolicyIsLocal(t *testing.T) {
	g, state := NewWithT(t), edited(externalLocal, func(_ *model.Service, a, _ *model.Pod) { a.HostNetwork = true })
	g.Expect(state.Expect(podOn("c"), clusterIP).Backends).To(HaveExactElements(HaveField("AnySource", true), HaveField("AnySource", false)))
	g.Expect(state.Expect(outside, nodePort("a")).Backends).To(ConsistOf(HaveField("Sources", ConsistOf(outside.Address))))
}

func TestAHostPortLeadsOnlyToItsOwnNodesPod(t *testing.T) {
	g, state := NewWithT(t), cluster()
	state.Pods[0].Sockets = []model.Socket{{Transport: model.TCP, Port: 8080, HostPort: 80}}
	at := func(node string, protocol model.Protocol) model.Expectation {
		return state.Expect(outside, model.Target{Route: model.ByHostPort, Protocol: protocol, Node: node, Port: 80})
	}
	g.Expect(at("a", model.HTTP).Backends).To(ConsistOf(And(HaveField("Pod.Name", "web-a"), HaveField("Port", uint16(8080)))))
	g.Expect([]model.Expectation{at("b", model.HTTP), at("a", model.UDP)}).To(HaveEach(Equal(model.Expectation{Absence: model.Rejected})))
}

func TestAServiceOfAnotherProxyIsNotServed(t *testing.T) {
	state := edited(func(s *model.Service, _, _ *model.Pod) { s.Delegated = true })
	NewWithT(t).Expect(state.Expect(podOn("a"), clusterIP)).To(Equal(model.Expectation{Absence: model.Unrouted}))
}

func TestABalancerOwesNoNodeAShareUnderThePolicyLocal(t *testing.T) {
	address := model.Target{Route: model.ByExternalIP, Service: "web", Protocol: model.HTTP, Address: ip("172.18.0.200"), Port: 80}
	balanced := func(s *model.Service, _, _ *model.Pod) { s.BalancerIP = address.Address }
	g := NewWithT(t)
	g.Expect(edited(balanced, externalLocal).Expect(outside, address).Uneven).To(BeTrue())
	g.Expect(edited(balanced).Expect(outside, address).Uneven).To(BeFalse())
}
