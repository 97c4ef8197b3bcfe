package udp

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/netdrill/netdrill/framework/harness"
)

var _ = It("[udp/flow-last-backend] takes a flow off the last backend when that leaves the Service", func(ctx SpecContext) {
	f := establishFlows(ctx)
	left := f.server.SetReady(ctx, f.server.Backends()[0], false)
	Expect(f.Since(ctx, left)).To(SettleOn(f.server.Backends()).Within(f.env.Deadlines.Programming).As("the flows are refused"))
})
