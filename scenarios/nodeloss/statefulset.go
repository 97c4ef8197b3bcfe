package nodeloss

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[node-loss/statefulset] replaces a StatefulSet's pod only once its node is marked out of service", Serial, SharesNodeLoss, func(ctx SpecContext) {
	env := New(ctx)
	victim := chooseVictim(ctx, env)
	db := env.Deploy(ctx, fixtures.Workload{Name: "db", Replicas: len(env.Cluster.Workers()), Stateful: true})
	lost := db.RequireOn(victim)
	traffic := env.Probe(ctx, db.Expose(ctx, fixtures.Headless).Pod(ctx, lost[0].Name), probe.FromPods().Except(victim), probe.Every(100*time.Millisecond))
	Expect(traffic.Baseline(ctx)).To(Reach(db.Backends()))

	killed := env.InjectShared(ctx, fault.KillNode(victim)).Began
	Expect(env.Stage(ctx, killed, AllEvicted(lost))).To(HappenWithin(env.Deadlines.Replacement))
	env.Observe(ctx, profile.PodCollection) // the pod collector, which could wrongly remove the pod, must have had its turn
	Expect(env.Stage(ctx, killed, Namesake(lost[0]))).To(NeverHappen())

	marked := env.Inject(ctx, fault.MarkOutOfService(victim)).Began
	Expect(env.Stage(ctx, marked, db.Replaced(lost))).To(HappenWithin(env.Deadlines.OutOfService))
	Expect(traffic.Since(ctx, marked.Following(killed))).To(
		SettleOn(db.Adopt(ctx, lost)).Within(env.Deadlines.OutOfService).As("its name leads to the replacement"))
})
