package service

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[service/internal-local] keeps traffic on its node while the policy is Local", func(ctx SpecContext) {
	env := New(ctx)
	// One on each worker, and none on the control plane.
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: len(env.Cluster.Workers())})
	service := web.Expose(ctx)
	traffic := env.Probe(ctx, service.ClusterIP(model.HTTP), probe.FromInside())
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()))

	local := service.Change(ctx, "setting the policy to Local", fixtures.InternalLocal)
	Expect(traffic.Since(ctx, local)).To(SettleOn(web.Backends()).Within(env.Deadlines.Programming).As("only local backends answer"))

	back := service.Change(ctx, "setting the policy to Cluster", fixtures.InternalCluster)
	Expect(traffic.Since(ctx, back)).To(SettleOn(web.Backends()).Within(env.Deadlines.Programming).As("all answer again"))
})
