package connection

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[connection/bulk] carries tens of megabytes each way unchanged, at a rate in proportion to the nodes' link", Heavy, func(ctx SpecContext) {
	const (
		piece  = 512 << 10
		pieces = 42
		// An overlay, even an encrypted one, costs far less than this. A broken offload or a wrong MTU costs more.
		slowest = 20
		// rest is how many times as long as a piece takes there is between two, so that they never fill the link.
		rest = 12
		// stalled is when a piece counts as lost. How long the others take is judged against the link.
		stalled = 3 * time.Second
	)
	env := New(ctx)
	ring := env.DeployRing(ctx, fixtures.Workload{Name: "store"}, env.IfNodePorts(fixtures.NodePort))
	everyWay := func(options ...probe.Option) Traffic {
		return ring.Across(ctx, model.TCP, probe.FromInside(), options...).
			And(ring.AcrossByNodePorts(ctx, model.TCP, options...)).
			And(ring.Within(ctx, model.TCP, options...))
	}
	// Where no pod may listen in its node's network, the nearest thing to its own link is the way to a pod's own address.
	link := ring.Backends()
	if env.Cluster.Offers.OutsideHost {
		link = env.DeployEverywhere(ctx, fixtures.Workload{Name: "link", HostNetwork: true, PortShift: 10_200}).Backends()
	}
	pods := slices.Concat(ring.Backends(), link.Without(ring.Backends()...))
	interval := env.Interval(5, 60)
	inPieces := func(interval time.Duration) []probe.Option {
		return []probe.Option{probe.Held(), probe.Size(piece), probe.Timeout(stalled), probe.Every(interval)}
	}
	control := env.ProbeNext(ctx, link, model.TCP, probe.FromNodes(), inPieces(interval)...)
	Expect(everyWay(probe.Every(interval)).And(control).Baseline(ctx)).To(Reach(pods))

	transfers := everyWay(inPieces(max(interval, rest*control.MedianTime()))...)
	began := env.Mark("starting the transfers")
	Expect(transfers.Since(ctx, began)).To(SettleOn(pods).WithoutLoss().As("all that is sent comes back unchanged"))
	transfers.ObserveProbes(ctx, pieces)
	Expect(transfers.Since(ctx, began)).To(KeepPaceWith(control, slowest).As("the rate is in proportion to the link's"))
})
