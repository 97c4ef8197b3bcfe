package udp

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

var ipAndUDPHeaders = map[model.Family]int{model.IPv4: 28, model.IPv6: 48}

var _ = It("[udp/large-datagram] returns datagrams intact below, at and above the path MTU", Needs(profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	ring := env.DeployRing(ctx, fixtures.Workload{Name: "server"}, fixtures.NodePort)
	crossing := func(ring Ring, protocol model.Protocol, options ...probe.Option) Traffic {
		options = append(options, probe.Every(150*time.Millisecond))
		return ring.Across(ctx, protocol, probe.FromPods(), options...).And(ring.AcrossByNodePorts(ctx, protocol, options...))
	}
	Expect(crossing(ring, model.UDP).Baseline(ctx)).To(Reach(ring.Backends()))
	var mtu int
	for _, node := range env.Cluster.Nodes {
		own, err := node.PodMTU(ctx)
		env.Require(err, "find the path MTU")
		mtu = max(mtu, own)
	}

	// There is a deadline because the outside host must first learn that MTU, and loses a datagram in doing so.
	grown := env.Mark("sending larger datagrams")
	var traffic Traffic
	for _, family := range env.Cluster.Families() {
		largest := mtu - ipAndUDPHeaders[family]
		for _, size := range []int{largest - 100, largest, largest + 1, 4 * largest} {
			traffic = traffic.And(crossing(ring.In(family), model.UDP, probe.Size(size)))
		}
	}
	// TCP never needs fragments, so it can fail where those work.
	segments := crossing(ring, model.TCP, probe.Size(4*mtu))
	Expect(traffic.Since(ctx, grown)).To(SettleOn(ring.Backends()).Within(env.Deadlines.Programming).As("every size returns intact"))
	Expect(segments.Since(ctx, grown)).To(SettleOn(ring.Backends()).Within(env.Deadlines.Programming).As("so do full TCP segments"))
})
