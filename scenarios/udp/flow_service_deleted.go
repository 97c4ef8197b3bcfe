package udp

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
)

var _ = It("[udp/flow-service-deleted] stops a flow when its Service is deleted", func(ctx SpecContext) {
	env := New(ctx)
	server := env.Deploy(ctx, fixtures.Workload{Name: "server", Replicas: 1})
	service := server.Expose(ctx)
	flows := establishFlows(ctx, env, service, server)

	// The pod stays ready, but without the Service no flow may reach it.
	deleted := service.Delete(ctx)
	Expect(flows.Since(ctx, deleted)).To(SettleOn(server.Backends()).Within(env.Deadlines.Programming).As("the flows stop"))
})
