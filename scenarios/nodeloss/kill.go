package nodeloss

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
)

var _ = It("[node-loss/kill] stops sending traffic to a dead node, and uses it again when it returns", Headline, Serial, SharesNodeLoss, func(ctx SpecContext) {
	env := New(ctx)
	loss := prepareNodeLoss(ctx, env)
	outage := env.InjectShared(ctx, fault.KillNode(loss.victim))
	loss.expectRecovery(ctx, outage.Began)

	returned := outage.Heal(ctx)
	throughVictim := loss.probeVictim(ctx)
	Expect(throughVictim.Since(ctx, returned)).To(
		SettleOn(loss.web.Backends()).Within(env.Deadlines.Programming).As("the returned node forwards again"))
	loss.expectToServeAgain(ctx, throughVictim)
})
