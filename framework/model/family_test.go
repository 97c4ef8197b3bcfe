package model_test

import (
	"net/netip"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/model"
)

func dualStack() model.State {
	state := cluster()
	state.Nodes = slices.Clone(state.Nodes)
	state.Nodes[0].Addresses = []netip.Addr{ip("172.18.0.2"), ip("fd01::2")}
	state.Services[0].DualStack, state.Services[0].ClusterIPv6 = true, ip("fd96::7")
	state.Pods[0].IPv6, state.Pods[1].IPv6 = ip("fd44:1::5"), ip("fd44:2::5")
	return state
}

func TestEachFamilyIsRoutedByItself(t *testing.T) {
	g, state := NewWithT(t), dualStack()
	client, target := model.Client{Vantage: model.OnNode, Node: "a"}, clusterIP
	target.Address = ip("fd96::7")
	g.Expect(state.Expect(client, target).Backends).To(ConsistOf(
		And(HaveField("Pod.Address", ip("fd44:1::5")), HaveField("Sources", ConsistOf(ip("fd01::2"), target.Address))), HaveField("Pod.Address", ip("fd44:2::5"))))
	g.Expect(state.Expect(client, clusterIP).Backends).To(And(HaveLen(2), HaveEach(HaveField("Sources", ConsistOf(ip("172.18.0.2"), clusterIP.Address)))))
	g.Expect(state).To(Equal(dualStack()), "asking may not change the state")
}

func TestAServiceOfOneFamilyIsNotInTheOther(t *testing.T) {
	port, name := nodePort("a"), named(model.UsualDomain.ServiceName("test", "web"))
	port.Address, name.Lookup.Type = ip("fd01::2"), model.AAAA
	g, state := NewWithT(t), dualStack()
	g.Expect(state.Expect(outside, port).Backends).To(HaveLen(2))
	g.Expect(state.Expect(podOn("a"), name).Records).To(ConsistOf("fd96::7"))
	state.Services[0].Headless = true
	g.Expect(state.Expect(podOn("a"), name).Records).To(ConsistOf("fd44:1::5", "fd44:2::5"))

	state.Services[0].DualStack = false
	g.Expect(state.Expect(outside, port)).To(Equal(model.Expectation{Absence: model.Unrouted}))
	g.Expect(state.Expect(podOn("a"), name).Records).To(BeEmpty())
}

func TestAnIPv6ServiceIsNotInIPv4(t *testing.T) {
	g, state := NewWithT(t), dualStack()
	state.Services[0].IPv6Only, state.Services[0].ClusterIP = true, netip.Addr{}
	inIPv4, inIPv6 := nodePort("a"), nodePort("a")
	inIPv6.Address = ip("fd01::2")
	g.Expect(state.Expect(outside, inIPv6).Backends).To(HaveLen(2))
	g.Expect(state.Expect(outside, inIPv4)).To(Equal(model.Expectation{Absence: model.Unrouted}))
	g.Expect(state.ExpectFlow(outside, inIPv4).Tolerated).To(BeEmpty())
	g.Expect(state.Expect(podOn("a"), named(model.UsualDomain.ServiceName("test", "web"))).Records).To(BeEmpty())
	g.Expect(state.Services[0].Exposes(inIPv6)).To(BeTrue())
	g.Expect(state.Services[0].Exposes(inIPv4)).To(BeFalse())
}

func TestAPodHasAReverseNameOnlyInItsServicesFamilies(t *testing.T) {
	g := NewWithT(t)
	state := dualStack()
	state.Services[0].Headless = true
	g.Expect(state.Expect(podOn("a"), reverse("fd44:1::5")).Records).To(ConsistOf("web-a.web.test.svc.cluster.local"))

	state.Services[0].DualStack = false
	g.Expect(state.Expect(podOn("a"), reverse("fd44:1::5")).Records).To(BeEmpty())
	g.Expect(state.Expect(podOn("a"), reverse("10.244.1.5")).Records).To(HaveLen(1))

	state.Services[0].DualStack = true
	state.Services[0].IPv6Only = true
	g.Expect(state.Expect(podOn("a"), reverse("10.244.1.5")).Records).To(BeEmpty())
}

func TestARecordIsLeftOpenInItsOwnFamilyAndNotInTheServers(t *testing.T) {
	g := NewWithT(t)
	state := dualStack()
	state.Services[0].Headless = true
	other := state.Services[0]
	other.Name = "other"
	other.IPv6Only = true
	state.Services = append(state.Services, other)
	g.Expect(state.Unknown(podOn("a"), reverse("fd44:1::5"))).To(ContainSubstring("another headless Service"))
	g.Expect(state.Unknown(podOn("a"), reverse("10.244.1.5"))).To(BeEmpty())

	ports := askedInIPv4("_http._tcp.other.test.svc.cluster.local", model.SRV)
	ports.Service = "other"
	g.Expect(state.Unknown(podOn("a"), ports)).To(ContainSubstring("no hostname"))
}

func reverse(address string) model.Target {
	return askedInIPv4(model.ReverseName(ip(address)), model.PTR)
}

func askedInIPv4(name string, kind model.RecordType) model.Target {
	target := named(name)
	target.Lookup.Type = kind
	target.Lookup.Server = netip.AddrPortFrom(ip("10.96.0.10"), 53)
	return target
}
