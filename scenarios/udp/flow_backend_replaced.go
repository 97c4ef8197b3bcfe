package udp

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
)

var _ = It("[udp/flow-backend-replaced] moves a flow off a backend that turns unready", func(ctx SpecContext) {
	env := New(ctx)
	server := env.Deploy(ctx, fixtures.Workload{Name: "server", Replicas: 1})
	service := server.Expose(ctx)
	flows := establishFlows(ctx, env, service, server)

	first := server.Backends()[0]
	server.Scale(ctx, 2)

	unready := server.SetReady(ctx, first, false)
	Expect(flows.Since(ctx, unready)).To(SettleOn(server.Backends()).Within(env.Deadlines.Programming).As("the flows move"))

	// A Deployment gives up its unready pod first. A flow that has moved has no reason to lose anything, or to move again.
	removed := server.Scale(ctx, 1)
	Expect(flows.Since(ctx, removed)).To(SettleOn(server.Backends()).Within(env.Deadlines.Programming).As("they stay moved once it has gone"))
	env.ObserveUntil(ctx, removed, env.Deadlines.Programming)
})
