package udp

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
)

var _ = It("[udp/flow-target-port] moves a flow to a new target port", func(ctx SpecContext) {
	f := establishFlows(ctx)
	changed := f.service.Change(ctx, "changing the target port", fixtures.UDPTargetPort(fixtures.OtherUDPPort))
	Expect(f.Since(ctx, changed)).To(SettleOn(f.server.Backends()).Within(f.env.Deadlines.Programming).As("the flows follow"))
})
