package udp

import (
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
	// One on each worker, and none on the control plane.
	server := env.Deploy(ctx, fixtures.Workload{Name: "server", Replicas: len(env.Cluster.Workers())})
	service := server.Expose(ctx, fixtures.NodePort)
	traffic := env.Probe(ctx, service.NodePorts(model.UDP), probe.FromOutside()).
		And(env.Probe(ctx, service.ClusterIP(model.UDP), probe.FromPods()))
	Expect(traffic.Baseline(ctx)).To(Reach(server.Backends()))

	local := service.Change(ctx, "setting both policies to Local", fixtures.ExternalLocal, fixtures.InternalLocal)
	Expect(traffic.Since(ctx, local)).To(
		SettleOn(server.Backends()).Within(env.Deadlines.Programming).As("only local backends answer, and see the client"))
})
