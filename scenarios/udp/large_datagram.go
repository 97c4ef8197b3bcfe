package udp

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

const ipAndUDPHeaders = 28

var _ = It("[udp/large-datagram] returns datagrams intact below, at and above the path MTU", func(ctx SpecContext) {
	env := New(ctx)
	home := env.Cluster.Workers()[0]
	server := env.Deploy(ctx, fixtures.Workload{Name: "server", Replicas: 1, Nodes: []string{home.Name}})
	service := server.Expose(ctx, fixtures.NodePort)
	crossing := func(options ...probe.Option) Traffic {
		options = append(options, probe.Every(100*time.Millisecond))
		return env.Probe(ctx, service.ClusterIP(model.UDP), probe.FromPods().Except(home.Name), options...).
			And(env.Probe(ctx, service.NodePorts(model.UDP).At(env.Worker(1)), probe.FromOutside(), options...))
	}
	Expect(crossing().Baseline(ctx)).To(Reach(server.Backends()))

	mtu, err := home.PodMTU(ctx)
	env.Require(err, "find the path MTU")
	// There is a deadline because the outside host must first learn that MTU, and loses a datagram in doing so.
	grown, largest := env.Mark("sending larger datagrams"), mtu-ipAndUDPHeaders
	var traffic Traffic
	for _, size := range []int{largest - 100, largest, largest + 1, 4 * largest} {
		traffic = traffic.And(crossing(probe.Size(size)))
	}
	Expect(traffic.Since(ctx, grown)).To(SettleOn(server.Backends()).Within(env.Deadlines.Programming).As("every size returns intact"))
})
