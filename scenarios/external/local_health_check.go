package external

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[lb/local-health-check] says 200 exactly on the nodes that have a ready backend", Needs(profile.LoadBalancer), func(ctx SpecContext) {
	env := New(ctx)
	rate := probe.Every(80 * time.Millisecond)
	deadline := env.Deadlines.Programming
	web := env.DeployEverywhere(ctx, fixtures.Workload{Name: "web", Standby: true})
	half, _ := env.Halves()
	from := web.Backends().On(half...)
	to := web.Backends().Without(from...)
	web.SetReadyOnly(ctx, from)
	Expect(env.ProbeLocally(ctx, from).Baseline(ctx)).To(Reach(web.Backends()))

	service := web.Balance(ctx, fixtures.ExternalLocal)
	checks := env.ProbeAtNodes(ctx, service.HealthChecks(), rate)
	// The model demands that the backend sees the client's address, and that a node without one does not answer.
	traffic, first := checks, "only the backend's node says 200"
	if env.Cluster.Offers.OutsideHost {
		first = "only the backend's node serves"
		traffic = traffic.And(env.Probe(ctx, service.BalancerIP(model.HTTP), probe.FromOutside(), rate)).
			And(env.Probe(ctx, service.BalancerIP(model.HTTP), probe.FromOutsideSteered(), rate))
	}
	inside := env.Probe(ctx, service.BalancerIP(model.HTTP), probe.FromInside(), rate)
	Expect(traffic.Since(ctx, service.Addressed)).To(SettleOn(web.Backends()).Within(deadline).As(first))
	Expect(inside.Since(ctx, service.Addressed)).To(SettleOn(web.Backends()).Within(deadline).As("the policy does not bind pods and nodes"))

	moved := web.SetReadyOnly(ctx, to)
	Expect(checks.Since(ctx, moved)).To(SettleOn(web.Backends()).Within(deadline).As("the checks follow the backend"))
	if outside := traffic.Except(checks); outside.Len() > 0 {
		Expect(outside.Since(ctx, moved)).To(SettleOn(web.Backends()).Within(deadline).As("so does traffic, with the client's address"))
	}
	Expect(inside.Since(ctx, moved)).To(SettleOn(web.Backends()).Within(deadline).As("and that of pods and nodes"))
})
