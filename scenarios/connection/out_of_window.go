package connection

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[connection/out-of-window] keeps a connection on which an outdated segment arrives", Needs(profile.NodeShell), func(ctx SpecContext) {
	env := New(ctx)
	ring := env.DeployRing(ctx, fixtures.Workload{Name: "web", Strays: true}, fixtures.TCPTargetPort(fixtures.StrayTCPPort))
	everyWay := func(protocol model.Protocol, options ...probe.Option) Traffic {
		options = append(options, probe.Every(100*time.Millisecond))
		return ring.Across(ctx, protocol, probe.FromPods(), options...).And(ring.Within(ctx, protocol, options...))
	}
	Expect(everyWay(model.HTTP).Baseline(ctx)).To(Reach(ring.Backends()))

	// A node that takes such a segment for invalid passes it on untranslated. The client then resets a connection that it
	// does not know, and the server believes that.
	held := everyWay(model.TCP, probe.Held())
	Expect(held.Since(ctx, env.Mark("sending outdated segments"))).To(SettleOn(ring.Backends()).WithoutLoss().As("no connection is reset"))
})
