package udp

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
)

var _ = It("[udp/flow-target-port] moves a flow to a new target port", func(ctx SpecContext) {
	env := New(ctx)
	server := env.Deploy(ctx, fixtures.Workload{Name: "server", Replicas: 1})
	service := server.Expose(ctx)
	flows := establishFlows(ctx, env, service, server)

	changed := service.Change(ctx, "changing the target port", fixtures.UDPTargetPort(fixtures.OtherUDPPort))
	Expect(flows.Since(ctx, changed)).To(SettleOn(server.Backends()).Within(env.Deadlines.Programming).As("the flows follow"))
})
