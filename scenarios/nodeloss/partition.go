package nodeloss

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
)

var _ = It("[node-loss/partition] stops sending traffic to a node that is cut off, and uses it again afterwards", Serial, func(ctx SpecContext) {
	l := prepareLoss(ctx)
	env, throughVictim := l.env, l.probeVictim(ctx)
	Expect(throughVictim.Baseline(ctx)).To(Reach(l.web.Backends()))
	outage := env.Inject(ctx, fault.PartitionNode(l.victim))
	l.expectRecovery(ctx, outage.Began)

	healed := outage.Heal(ctx)
	Expect(env.Stage(ctx, healed, NodeBack(l.victim))).To(HappenWithin(env.Deadlines.Reconnect))
	Expect(env.Stage(ctx, healed, AllGone(l.lost))).To(HappenWithin(env.Deadlines.Reconnect))
	Expect(throughVictim.Since(ctx, healed.Following(outage.Began))).To(
		SettleOn(l.web.Backends()).Within(env.Deadlines.Reconnect).As("the returned node forwards again"))
	env.AwaitNode(ctx, l.victim)
	l.expectToServeAgain(ctx, throughVictim)
})
