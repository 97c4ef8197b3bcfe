package nodeloss

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
)

var _ = It("[node-loss/partition] stops sending traffic to a node that is cut off, and uses it again afterwards", Serial, func(ctx SpecContext) {
	env := New(ctx)
	loss := prepareNodeLoss(ctx, env)
	throughVictim := loss.probeVictim(ctx)
	Expect(throughVictim.Baseline(ctx)).To(Reach(loss.web.Backends()))

	outage := env.Inject(ctx, fault.PartitionNode(loss.victim))
	loss.expectRecovery(ctx, outage.Began)

	healed := outage.Heal(ctx)
	Expect(env.Stage(ctx, healed, NodeBack(loss.victim))).To(HappenWithin(env.Deadlines.Reconnect))
	Expect(env.Stage(ctx, healed, AllGone(loss.victimPods))).To(HappenWithin(env.Deadlines.Reconnect))
	Expect(throughVictim.Since(ctx, healed.Following(outage.Began))).To(
		SettleOn(loss.web.Backends()).Within(env.Deadlines.Reconnect).As("the returned node forwards again"))
	env.AwaitNode(ctx, loss.victim)
	loss.expectToServeAgain(ctx, throughVictim)
})
