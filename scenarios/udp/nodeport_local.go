package udp

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[udp/nodeport-local] keeps the client's address, and its node, under Local policies", Needs(profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	// Each node has a backend of one Service, and none of the other.
	first, second := env.Halves()
	left := env.DeployEverywhere(ctx, fixtures.Workload{Name: "left", Nodes: first})
	right := env.DeployEverywhere(ctx, fixtures.Workload{Name: "right", Nodes: second})
	pods := slices.Concat(left.Backends(), right.Backends())
	services := Services{left.Expose(ctx, fixtures.NodePort), right.Expose(ctx, fixtures.NodePort)}
	rate := probe.Every(60 * time.Millisecond)
	traffic := env.Probe(ctx, services.NodePorts(model.UDP), probe.FromOutside(), rate).
		And(env.Probe(ctx, services.ClusterIP(model.UDP), probe.FromPods(), rate))
	Expect(traffic.Baseline(ctx)).To(Reach(pods))

	local := services.Change(ctx, "setting both policies to Local", fixtures.ExternalLocal, fixtures.InternalLocal)
	Expect(traffic.Since(ctx, local)).To(SettleOn(pods).Within(env.Deadlines.Programming).As("only local backends answer, and see the client"))
})
