package connection

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[connection/burst] takes a burst of new connections without a second SYN", Heavy, func(ctx SpecContext) {
	const connections = 150
	env := New(ctx)
	ring := env.DeployRing(ctx, fixtures.Workload{Name: "web"}, env.IfNodePorts(fixtures.NodePort))
	everyWay := func(options ...probe.Option) Traffic {
		return ring.Across(ctx, model.TCP, probe.FromInside(), options...).And(ring.AcrossByNodePorts(ctx, model.TCP, options...))
	}
	Expect(everyWay(probe.Every(200 * time.Millisecond)).Baseline(ctx)).To(Reach(ring.Backends()))

	// A probe gives up before TCP would send its SYN again.
	bursts := everyWay(probe.Burst(connections), probe.Every(env.Interval(3*connections, 300)))
	Expect(bursts.Since(ctx, env.Mark("connecting in bursts"))).To(SettleOn(ring.Backends()).WithoutLoss().As("every connection is made at once"))
})
