package nodeloss

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[node-loss/kill] stops sending traffic to a dead node, and uses it again when it returns", Headline, Serial, func(ctx SpecContext) {
	env := New(ctx)
	deadlines, victim := env.Deadlines, env.Worker(0)
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: len(env.Cluster.Workers())})
	service := web.Expose(ctx, fixtures.NodePort)
	lost, survivors := web.Backends().On(victim), web.Backends().NotOn(victim)
	Expect(lost).NotTo(BeEmpty(), "the victim must run a backend")
	traffic := env.Probe(ctx, service.ClusterIP(model.HTTP), probe.FromInside().Except(victim)).
		And(env.Probe(ctx, service.NodePorts(model.HTTP).NotAt(victim), probe.FromOutside()))
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()))

	outage := env.Inject(ctx, fault.KillNode(victim))
	killed := outage.Began
	Expect(env.Stage(ctx, killed, NodeUnknown(victim))).To(HappenWithin(deadlines.NodeLoss))
	Expect(env.Stage(ctx, killed, AllUnready(lost))).To(HappenWithin(deadlines.NodeLoss))
	Expect(env.Stage(ctx, killed, service.Dropped(lost))).To(HappenWithin(deadlines.NodeLoss))
	Expect(traffic.Since(ctx, killed)).To(SettleOn(survivors).Within(deadlines.NodeLoss).As("traffic leaves the lost node"))

	taint := env.Stage(ctx, killed, NodeTainted(victim))
	Expect(taint).To(HappenWithin(deadlines.Replacement))
	Expect(env.Stage(ctx, killed, AllEvicted(lost))).To(HappenWithin(deadlines.Replacement))
	Expect(env.Stage(ctx, taint.Reached(), FirstEvicted(lost))).To(HappenNoSoonerThan(deadlines.Toleration))
	Expect(env.Stage(ctx, killed, web.Replaced(lost))).To(HappenWithin(deadlines.Replacement))
	Expect(traffic.Since(ctx, killed)).To(SettleOn(web.Adopt(ctx, lost)).Within(deadlines.Replacement).As("the replacements serve"))

	returned := outage.Heal(ctx)
	throughVictim := env.Probe(ctx, service.ClusterIP(model.HTTP), probe.FromInside().On(victim)).
		And(env.Probe(ctx, service.NodePorts(model.HTTP).At(victim), probe.FromOutside()))
	Expect(throughVictim.Since(ctx, returned)).To(
		SettleOn(web.Backends()).Within(deadlines.Programming).As("the returned node forwards again"))

	// The returned node is the emptiest, so the new pod goes there.
	scaled := web.Scale(ctx, len(web.Backends())+1)
	Expect(web.Backends().On(victim)).NotTo(BeEmpty(), "the returned node must take a backend")
	Expect(traffic.And(throughVictim).Since(ctx, scaled)).To(
		SettleOn(web.Backends()).Within(deadlines.Programming).As("the returned node serves again"))
})
