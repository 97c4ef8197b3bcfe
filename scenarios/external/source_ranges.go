package external

import (
	"net/netip"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[lb/source-ranges] answers only the clients inside loadBalancerSourceRanges, as those change", Needs(profile.LoadBalancer, profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 1})
	service := web.Balance(ctx)
	address := service.BalancerIP(model.TCP, model.UDP)
	rate := probe.Every(80 * time.Millisecond)
	traffic := env.Probe(ctx, address, probe.FromOutsideSteered(), rate).And(env.Probe(ctx, address, probe.FromOutside(), rate))
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()))

	// Each node's client is once inside the ranges, and once outside them.
	var plain, steered []netip.Addr
	for _, family := range env.Cluster.Families() {
		plain = append(plain, env.Cluster.Outside.AddressIn(family))
	}
	for _, node := range env.Cluster.Nodes {
		steered = append(steered, node.Steered...)
	}
	follows := func(what string, admitted []netip.Addr, name string) {
		GinkgoHelper()
		changed := service.Change(ctx, what, fixtures.AdmittingOnly(admitted...))
		Expect(traffic.Since(ctx, changed)).To(SettleOn(web.Backends()).Within(env.Deadlines.Programming).As(name))
	}
	follows("admitting one client", plain, "only that one is answered")
	follows("admitting the others in its place", steered, "only those are answered")
	follows("removing the ranges", nil, "all are answered again")
})
