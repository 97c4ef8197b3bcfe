package nodeloss

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[node-loss/runtime-first] stops sending traffic to a node that was NotReady before it was lost", Serial, func(ctx SpecContext) {
	env := New(ctx)
	victim := env.Worker(0)
	// The pods outlast the outage, as they would under Kubernetes' own timings. Eviction would hide the outage.
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: len(env.Cluster.Workers()), Toleration: 10 * time.Minute})
	web.RequireOn(victim)
	traffic := env.Probe(ctx, web.Expose(ctx).ClusterIP(model.TCP), probe.FromPods().Except(victim))
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()))

	stopped := env.Inject(ctx, fault.StopRuntime(victim)).Began
	env.Await(ctx, NodeNotReady(victim))

	killed := env.Inject(ctx, fault.KillNode(victim)).Began
	Expect(env.Stage(ctx, killed, NodeUnknown(victim))).To(HappenWithin(env.Deadlines.NodeLoss))
	Expect(traffic.Since(ctx, killed.Following(stopped))).To(
		SettleOn(web.Backends().NotOn(victim)).Within(env.Deadlines.NodeLoss).As("traffic leaves the lost node"))
})
