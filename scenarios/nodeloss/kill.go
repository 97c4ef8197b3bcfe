package nodeloss

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
)

var _ = It("[node-loss/kill] stops sending traffic to a dead node, and uses it again when it returns", Headline, Serial, func(ctx SpecContext) {
	l := prepareLoss(ctx)
	outage := l.env.Inject(ctx, fault.KillNode(l.victim))
	l.expectRecovery(ctx, outage.Began)

	returned := outage.Heal(ctx)
	throughVictim := l.probeVictim(ctx)
	Expect(throughVictim.Since(ctx, returned)).To(
		SettleOn(l.web.Backends()).Within(l.env.Deadlines.Programming).As("the returned node forwards again"))
	l.expectToServeAgain(ctx, throughVictim)
})
