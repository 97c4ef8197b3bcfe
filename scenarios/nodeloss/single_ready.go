package nodeloss

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[node-loss/single-ready] fails over to a standby, and leaves other Services alone", Serial, func(ctx SpecContext) {
	env := New(ctx)
	victim := env.Worker(0)
	db := env.Deploy(ctx, fixtures.Workload{Name: "db", Replicas: max(3, len(env.Cluster.Workers())), Standby: true})
	db.SetReady(ctx, db.RequireOn(victim)[0], true)
	bystander := env.Deploy(ctx, fixtures.Workload{Name: "bystander", Replicas: 1, Nodes: []string{env.Worker(1)}})
	bystanderService := bystander.Expose(ctx)
	survivors := probe.FromInside().Except(victim)
	toDB := env.Probe(ctx, db.Expose(ctx).ClusterIP(model.TCP), survivors)
	toBystander := env.Probe(ctx, bystanderService.ClusterIP(model.TCP), survivors)
	Expect(toDB.And(toBystander).Baseline(ctx)).To(Reach(slices.Concat(db.Backends(), bystander.Backends())))

	killed := env.Inject(ctx, fault.KillNode(victim)).Began
	db.SetReady(ctx, db.Backends().NotOn(victim)[0], true) // as the database's own election would
	Expect(toBystander.Since(ctx, killed)).To(SettleOn(bystander.Backends()).WithoutLoss().As("the other Service loses nothing"))
	Expect(toDB.Since(ctx, killed)).To(SettleOn(db.Backends().NotOn(victim)).Within(env.Deadlines.NodeLoss).As("the standby serves"))

	// Eviction is the last thing that the control plane does about a lost node, and the last chance to get it wrong.
	Expect(env.Stage(ctx, killed, AllEvicted(db.Backends().On(victim)))).To(HappenWithin(env.Deadlines.Replacement))
	Expect(env.Stage(ctx, killed, bystanderService.Dropped(bystander.Backends()).As("the other Service loses an endpoint"))).To(NeverHappen())
})
