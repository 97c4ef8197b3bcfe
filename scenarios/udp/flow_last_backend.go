package udp

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
)

var _ = It("[udp/flow-last-backend] takes a flow off the last backend when that leaves the Service", func(ctx SpecContext) {
	env := New(ctx)
	server := env.Deploy(ctx, fixtures.Workload{Name: "server", Replicas: 1})
	service := server.Expose(ctx)
	flows := establishFlows(ctx, env, service, server)

	// Conntrack still leads each flow to the pod, which goes on answering. With no other backend to move to, the proxy
	// must drop those entries and refuse the flows.
	unready := server.SetReady(ctx, server.Backends()[0], false)
	Expect(flows.Since(ctx, unready)).To(
		BeRefusedDespite(server.Backends()).Within(env.Deadlines.Programming).As("the flows are refused"))
})
