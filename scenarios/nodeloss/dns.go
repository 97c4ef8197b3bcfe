package nodeloss

import (
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[node-loss/dns] resolves names again after losing the node of a DNS replica", Serial, SharesNodeLoss, func(ctx SpecContext) {
	env := New(ctx)
	victim := chooseVictim(ctx, env)
	if !hasDNSReplica(ctx, env, victim) {
		env.Require(errors.New("they are all on control planes"), "find a worker with a DNS replica")
	}
	// A cluster IP resolves with or without backends, so only the DNS replica is at stake.
	service := env.Deploy(ctx, fixtures.Workload{Name: "web"}).Expose(ctx)
	lookUps := env.Probe(ctx, service.Name(ctx), probe.FromPods().Except(victim))
	Expect(lookUps.Baseline(ctx)).To(Reach(nil))

	killed := env.InjectShared(ctx, fault.KillNode(victim)).Began
	Expect(lookUps.Since(ctx, killed)).To(SettleOn(nil).Within(env.Deadlines.NodeLoss).As("look-ups succeed again"))
	env.ObserveUntil(ctx, killed, env.Deadlines.Replacement) // look-ups must keep working while the replica is replaced
})
