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
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[node-loss/control-plane] carries on without the leading control plane", Serial, Needs(profile.SpareControlPlanes), func(ctx SpecContext) {
	env := New(ctx)
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 2})
	service := web.Expose(ctx)
	leader, err := env.Cluster.Leader(ctx)
	env.Require(err, "find the leader")
	survivors := probe.FromPods().Except(leader.Name)
	toAPI := env.Probe(ctx, env.APIService(ctx), survivors, probe.Every(200*time.Millisecond))
	toWeb := env.Probe(ctx, service.ClusterIP(model.TCP), survivors, probe.Every(100*time.Millisecond))
	Expect(toAPI.And(toWeb).Baseline(ctx)).To(Reach(web.Backends()))

	killed := env.Inject(ctx, fault.KillNode(leader.Name)).Began
	Expect(toWeb.Since(ctx, killed)).To(SettleOn(web.Backends()).WithoutLoss().As("the other Service loses nothing"))
	Expect(toAPI.Since(ctx, killed)).To(SettleOn(nil).Within(env.Deadlines.APIEndpoints).As("kubernetes.default leads only to the survivors"))
	Expect(env.Stage(ctx, killed, NodeUnknown(leader.Name).As("a new leader finds the node Unknown"))).To(HappenWithin(env.Deadlines.ControlPlaneLoss))

	old := web.Backends()
	scaled := web.Scale(ctx, 3)
	Expect(toWeb.Since(ctx, scaled)).To(SettleOn(web.Backends()).Within(env.Deadlines.Programming).As("the controllers are at work again"))
	for _, pod := range old {
		Expect(env.Stage(ctx, killed, service.Dropped(model.Pods{pod}).As("it loses its endpoint on "+pod.Node))).To(NeverHappen())
	}
	for _, node := range env.Cluster.Nodes {
		if node.Name != leader.Name {
			Expect(env.Stage(ctx, killed, NodeUnready(node.Name))).To(NeverHappen())
		}
	}
})
