package udp

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/netdrill/netdrill/framework/harness"
)

var _ = It("[udp/flow-service-deleted] stops a flow when its Service is deleted", func(ctx SpecContext) {
	f := establishFlows(ctx)
	deleted := f.service.Delete(ctx)
	Expect(f.Since(ctx, deleted)).To(SettleOn(f.server.Backends()).Within(f.env.Deadlines.Programming).As("the flows stop"))
})
