package model_test

import (
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/model"
)

func backendNames(expected model.Expectation) []string {
	var found []string
	for _, backend := range expected.Backends {
		found = append(found, backend.Pod.Name)
	}
	return found
}

func TestExternalAddresses(t *testing.T) {
	g, state := NewWithT(t), cluster()
	balanced, external := ip("172.18.0.130"), ip("172.18.0.192")
	state.Services[0].BalancerIP, state.Services[0].ExternalIPs = balanced, []netip.Addr{external}
	expect := func(gateway string, address netip.Addr) model.Expectation {
		client, target := outside, clusterIP
		client.Gateway, target.Route, target.Address = gateway, model.ByExternalIP, address
		return state.Expect(client, target)
	}
	g.Expect(backendNames(expect("", balanced))).To(ConsistOf("web-a", "web-b"), "an announced address needs no route")
	g.Expect(expect("", external)).To(Equal(model.Expectation{Absence: model.Unrouted}), "an external IP does")
	g.Expect(expect("c", external).Backends).To(HaveEach(HaveField("Sources", nodes[2].Addresses)))
	g.Expect(expect("a", nodes[0].Addresses[0]).Backends).To(BeEmpty(), "a node's own address is not the Service's")

	state.Services[0].ExternalLocal = true
	g.Expect(expect("a", balanced).Backends).To(ConsistOf(And(HaveField("Pod.Name", "web-a"), HaveField("Sources", ConsistOf(outside.Address)))))
	g.Expect(expect("c", balanced)).To(Equal(model.Expectation{Absence: model.Dropped, Why: "the traffic policy is Local, and the node has no ready backend"}))
	g.Expect(expect("", balanced).Backends).To(HaveEach(HaveField("Sources", ConsistOf(outside.Address))))
}

func TestHealthChecks(t *testing.T) {
	g, state := NewWithT(t), cluster()
	status := func(service, node string) int {
		return state.Expect(outside, model.Target{Route: model.ByHealthCheck, Service: service, Node: node}).Status
	}
	g.Expect([]int{status("web", "a"), status("web", "c"), status("", "c")}).To(Equal([]int{200, 503, 200}))
	state.Pods[1].Terminating, state.FailingProxy = true, "a"
	g.Expect([]int{status("web", "a"), status("", "a"), status("web", "b")}).To(HaveEach(503))
}

func TestRedirectsToALeader(t *testing.T) {
	g, state, target := NewWithT(t), cluster(), nodePort("c")
	target.Leader = "web-a"
	g.Expect(backendNames(state.Expect(podOn("c"), target))).To(ConsistOf("web-a"))
	g.Expect(state.Expect(outside, target)).To(Equal(model.Expectation{Absence: model.Stranded}))
	state.Pods = state.Pods[:1]
	g.Expect(backendNames(state.Expect(outside, target))).To(ConsistOf("web-a"))
}
