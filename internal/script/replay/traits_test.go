package replay

import (
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/script"
)

func TestBothKindsOfExternalAddressShareATrait(t *testing.T) {
	g, p := NewWithT(t), &play{world: script.NewWorld(profile.Profile{})}
	traitsAt := func(kind addressKind, by model.Route) []string {
		return p.traits(&stream{route: route{path: path{model.Client{Vantage: model.OnNode}, model.Target{Route: by, Protocol: model.TCP}}, place: place{"web", kind}}})
	}
	g.Expect(traitsAt(atBalancer, model.ByExternalIP)).To(ConsistOf("from a node", "from inside", "TCP", "at the balancer's address", "at an external address"))
	g.Expect(traitsAt(atExternalIP, model.ByExternalIP)).To(ContainElement("at an external address"))
	g.Expect(traitsAt(atNodePort, model.ByNodePort)).NotTo(ContainElement("at an external address"))
}

func TestSourceRangesLeaveOutOnlyAFamilyThatHasNone(t *testing.T) {
	g := NewWithT(t)
	leaveOutIPv4 := func(written ...string) bool {
		return leaveOut(kube.Service(&corev1.Service{Spec: corev1.ServiceSpec{LoadBalancerSourceRanges: written}}).SourceRanges, model.IPv4)
	}
	g.Expect(leaveOutIPv4("2001:db8::/32")).To(BeTrue())
	g.Expect(leaveOutIPv4("2001:db8::/32", " 198.51.100.0/24 ")).To(BeFalse())
	g.Expect(leaveOutIPv4()).To(BeFalse())
}

func external(port int32, addresses ...string) *corev1.Service {
	return &corev1.Service{Spec: corev1.ServiceSpec{ExternalIPs: addresses, Ports: []corev1.ServicePort{{Port: port, Protocol: corev1.ProtocolTCP}}}}
}

func TestServicesShareAnAddressOnlyAtOnePort(t *testing.T) {
	g, one := NewWithT(t), script.Ref{Name: "one"}
	traitsBeside := func(other *corev1.Service) []string {
		services := map[script.Ref]*corev1.Service{one: external(80, "192.0.2.1"), {Name: "two"}: other}
		return (&play{world: script.NewWorld(profile.Profile{}), services: services}).serviceTraits(one)
	}
	g.Expect(traitsBeside(external(80, "192.0.2.2", "192.0.2.1"))).To(ConsistOf(sharedAddress))
	g.Expect(traitsBeside(external(81, "192.0.2.1"))).To(BeEmpty())
	g.Expect(traitsBeside(external(80, "192.0.2.2"))).To(BeEmpty())
}

func TestAServiceLosesNothingByGainingAnAddress(t *testing.T) {
	g, was := NewWithT(t), external(80, "192.0.2.1")
	g.Expect(loses(nil, was)).To(BeFalse())
	g.Expect(loses(was, external(80, "192.0.2.1", "192.0.2.2"))).To(BeFalse())
	g.Expect(loses(was, external(81, "192.0.2.1"))).To(BeTrue())
	g.Expect(loses(was, external(80))).To(BeTrue())
}

func TestAFlowKnowsWhatHasBecomeOfTheBackendThatItLost(t *testing.T) {
	g, ip, labels := NewWithT(t), netip.MustParseAddr, map[string]string{"app": "a"}
	service := func(name, address string, target uint16) model.Service {
		return model.Service{Name: name, ClusterIP: ip(address), Selector: labels, Ports: []model.Port{{Port: 53, TargetPort: target, Transport: model.UDP}}}
	}
	lostAfter := func(ready bool, services ...model.Service) []string {
		state := model.State{Pods: model.Pods{{UID: "a", Address: ip("10.244.1.2"), Labels: labels, Ready: true}}, Services: []model.Service{service("one", "10.96.0.1", 6000)}}
		target := model.Target{Route: model.ByClusterIP, Service: "one", Protocol: model.UDP, Address: ip("10.96.0.1"), Port: 53}
		p, flow := &play{}, &stream{route: route{path: path{model.Client{Vantage: model.InPod, Node: "worker"}, target}}, manner: held}
		p.followBackends(flow, state)
		state.Services, state.Pods[0].Ready = services, ready
		p.followBackends(flow, state)
		return flow.lost
	}
	g.Expect(lostAfter(true, service("one", "10.96.0.1", 6001), service("two", "10.96.0.2", 6000))).To(ConsistOf(stillListed, servesElsewhere))
	g.Expect(lostAfter(true, service("one", "10.96.0.1", 6001), service("two", "10.96.0.2", 6001))).To(BeEmpty())
	g.Expect(lostAfter(true, service("one", "10.96.0.1", 6000), service("two", "10.96.0.2", 6000))).To(BeEmpty())
	g.Expect(lostAfter(false, service("one", "10.96.0.1", 6000))).To(ConsistOf(stillListed))
}

func TestASliceThatNothingUpdatesStillListsARemovedBackend(t *testing.T) {
	g := NewWithT(t)
	lost := model.Backend{Pod: model.Pod{UID: "a", Address: netip.MustParseAddr("10.244.1.2")}, Port: 6000}
	listing := func(address string, port int32) discoveryv1.EndpointSlice {
		return discoveryv1.EndpointSlice{
			Endpoints: []discoveryv1.Endpoint{{Addresses: []string{address}}},
			Ports:     []discoveryv1.EndpointPort{{Name: new(""), Protocol: new(corev1.ProtocolUDP), Port: &port}},
		}
	}
	holders := map[string]func(discoveryv1.EndpointSlice) *play{
		"abandoned": func(s discoveryv1.EndpointSlice) *play { return &play{abandoned: []discoveryv1.EndpointSlice{s}} },
		"hand-written": func(s discoveryv1.EndpointSlice) *play {
			return &play{slices: map[script.Ref]*discoveryv1.EndpointSlice{{Name: "one"}: &s}}
		},
	}
	for kind, holding := range holders {
		g.Expect(holding(listing("10.244.1.2", 6000)).lossTraits(model.State{}, lost)).To(ConsistOf(stillListed, servesElsewhere), kind)
		g.Expect(holding(listing("10.244.1.2", 6001)).lossTraits(model.State{}, lost)).To(BeEmpty(), kind)
		g.Expect(holding(listing("10.244.1.3", 6000)).lossTraits(model.State{}, lost)).To(BeEmpty(), kind)
	}
}

func TestAFlowLosesABackendThatItCanHaveMetOnlyWithinABurst(t *testing.T) {
	g, ip := NewWithT(t), netip.MustParseAddr
	stateOf := func(selected string, ready bool) model.State {
		return model.State{
			Pods: model.Pods{{UID: "a", Address: ip("10.244.1.2"), Labels: map[string]string{"app": "a"}, Ready: ready}},
			Services: []model.Service{{
				Name: "one", ClusterIP: ip("10.96.0.1"), Selector: map[string]string{"app": selected},
				Ports: []model.Port{{Port: 53, TargetPort: 6000, Transport: model.UDP}},
			}},
		}
	}
	lostByUnreadyingAndSelecting := func(wasReady bool) []string {
		before, after := stateOf("none", wasReady), stateOf("a", false)
		c := change{before: before}
		c.passThrough(stateOf("none", false))
		c.passThrough(after)
		target := model.Target{Route: model.ByClusterIP, Service: "one", Protocol: model.UDP, Address: ip("10.96.0.1"), Port: 53}
		p, flow := &play{}, &stream{route: route{path: path{model.Client{Vantage: model.InPod, Node: "worker"}, target}}, manner: held}
		p.followBackends(flow, before)
		p.followBackends(flow, after, c.interim...)
		return flow.lost
	}
	g.Expect(lostByUnreadyingAndSelecting(true)).To(ConsistOf(stillListed))
	g.Expect(lostByUnreadyingAndSelecting(false)).To(BeEmpty())
}

func TestOnlyAFlowThatWasOpenMeanwhileOutlivesItsAddress(t *testing.T) {
	g, address := NewWithT(t), netip.MustParseAddr("10.96.0.1")
	serving := func(port uint16) model.State {
		return model.State{Services: []model.Service{{Name: "one", ClusterIP: address, Ports: []model.Port{{Port: port, Transport: model.UDP}}}}}
	}
	target := model.Target{Route: model.ByClusterIP, Service: "one", Protocol: model.UDP, Address: address, Port: 53}
	traitsAfter := func(s stream, burst ...model.State) []string {
		p := &play{world: script.NewWorld(profile.Profile{})}
		s.path = path{model.Client{Vantage: model.InPod, Node: "worker"}, target}
		last := burst[len(burst)-1]
		p.followBackends(&s, last, burst...)
		p.followBackends(&s, last) // a later step
		return p.traits(&s)
	}
	var deleted model.State
	g.Expect(traitsAfter(stream{manner: held}, deleted, serving(53))).To(ContainElement(outlivedAddress))
	g.Expect(traitsAfter(stream{manner: held}, serving(54), serving(53))).To(ContainElement(outlivedAddress))
	g.Expect(traitsAfter(stream{manner: held}, serving(53), serving(53))).NotTo(ContainElement(outlivedAddress))
	g.Expect(traitsAfter(stream{manner: held, route: route{gone: true}}, deleted)).NotTo(ContainElement(outlivedAddress))
	g.Expect(traitsAfter(stream{}, deleted, serving(53))).NotTo(ContainElement(outlivedAddress))
}
