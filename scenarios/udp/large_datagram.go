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
	home := env.Cluster.Workers()[0]
	server := env.Deploy(ctx, fixtures.Workload{Name: "server", Replicas: 1, Nodes: []string{home.Name}})
	service := server.Expose(ctx, fixtures.NodePort)
	inside := service.ClusterIP(model.UDP)
	outside := service.NodePorts(model.UDP).At(env.Worker(1))
	crossing := func(inside, outside Targets, options ...probe.Option) Traffic {
		options = append(options, probe.Every(100*time.Millisecond))
		return env.Probe(ctx, inside, probe.FromPods().Except(home.Name), options...).And(env.Probe(ctx, outside, probe.FromOutside(), options...))
	}
	Expect(crossing(inside, outside).Baseline(ctx)).To(Reach(server.Backends()))
	mtu, err := home.PodMTU(ctx)
	env.Require(err, "find the path MTU")

	// There is a deadline because the outside host must first learn that MTU, and loses a datagram in doing so.
	grown := env.Mark("sending larger datagrams")
	var traffic Traffic
	for _, family := range env.Cluster.Families() {
		largest := mtu - ipAndUDPHeaders[family]
		for _, size := range []int{largest - 100, largest, largest + 1, 4 * largest} {
			traffic = traffic.And(crossing(inside.In(family), outside.In(family), probe.Size(size)))
		}
	}
	// TCP never needs fragments, so it can fail where those work.
	segments := crossing(service.ClusterIP(model.TCP), service.NodePorts(model.TCP).At(env.Worker(1)), probe.Size(4*mtu))
	Expect(traffic.Since(ctx, grown)).To(SettleOn(server.Backends()).Within(env.Deadlines.Programming).As("every size returns intact"))
	Expect(segments.Since(ctx, grown)).To(SettleOn(server.Backends()).Within(env.Deadlines.Programming).As("so do full TCP segments"))
})
