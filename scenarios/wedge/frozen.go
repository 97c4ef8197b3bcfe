package wedge

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[wedge/frozen] finds exactly the node whose proxy is frozen", Headline, Serial, func(ctx SpecContext) {
	env := New(ctx)
	victim := env.Worker(0)
	// Elsewhere, because a proxy that is also the CNI's agent cannot network new pods while it is frozen.
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 2, Nodes: []string{env.Worker(1)}})
	service := web.Expose(ctx, fixtures.NodePort)
	traffic := env.Probe(ctx, service.ClusterIP(model.HTTP), probe.FromInside()).
		And(env.Probe(ctx, service.NodePorts(model.HTTP), probe.FromOutside()))
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()))

	wedge := env.Inject(ctx, fault.FreezeProxy(victim))
	replaced := web.Replace(ctx, web.Backends()...)
	Expect(traffic.NotThrough(victim).Since(ctx, replaced)).To(
		SettleOn(web.Backends()).Within(env.Deadlines.Programming).As("the other nodes follow the change"))
	Expect(traffic.Through(victim).Since(ctx, replaced)).To(
		NeverSettleOn(web.Backends()).Within(env.Deadlines.Programming).As("the frozen node is found stale"))

	thawed := wedge.Heal(ctx)
	Expect(traffic.Through(victim).Since(ctx, thawed)).To(
		SettleOn(web.Backends()).Within(env.Deadlines.Programming).As("the thawed node catches up"))
})
