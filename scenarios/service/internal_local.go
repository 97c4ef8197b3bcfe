package service

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[service/internal-local] keeps traffic on its node while the policy is Local", func(ctx SpecContext) {
	env := New(ctx)
	// Each node has a backend of one Service, and none of the other.
	first, second := env.Halves()
	left := env.DeployEverywhere(ctx, fixtures.Workload{Name: "left", Nodes: first})
	right := env.DeployEverywhere(ctx, fixtures.Workload{Name: "right", Nodes: second})
	pods := slices.Concat(left.Backends(), right.Backends())
	services := Services{left.Expose(ctx), right.Expose(ctx)}
	traffic := env.Probe(ctx, services.ClusterIP(model.HTTP), probe.FromInside(), probe.Every(60*time.Millisecond))
	Expect(traffic.Baseline(ctx)).To(Reach(pods))

	local := services.Change(ctx, "setting the policy to Local", fixtures.InternalLocal)
	Expect(traffic.Since(ctx, local)).To(SettleOn(pods).Within(env.Deadlines.Programming).As("only local backends answer"))

	back := services.Change(ctx, "setting the policy to Cluster", fixtures.InternalCluster)
	Expect(traffic.Since(ctx, back)).To(SettleOn(pods).Within(env.Deadlines.Programming).As("all answer again"))
})
