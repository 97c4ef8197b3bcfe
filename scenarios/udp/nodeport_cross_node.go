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

var _ = It("[udp/nodeport-cross-node] answers through every node from every backend", Headline, Needs(profile.NodePorts), func(ctx SpecContext) {
	env := New(ctx)
	server := env.Deploy(ctx, fixtures.Workload{Name: "server", Replicas: 8})

	// The baseline crosses no node, since crossing is what is under test.
	var local Traffic
	for _, worker := range env.Cluster.Workers() {
		own := PodIPs(server.Backends().On(worker.Name), model.UDP)
		local = local.And(env.Probe(ctx, own, probe.FromNodes().On(worker.Name), probe.Every(150*time.Millisecond)))
	}
	Expect(local.Baseline(ctx)).To(Reach(server.Backends()))

	// The model also demands that each reply comes from the address that was asked, and that a backend on another
	// node sees an address of the ingress node. The rate is high enough to find all eight well within the deadline.
	service := server.Expose(ctx, fixtures.OnlyUDPNodePort(env.NodePortNumber(30080)))
	traffic := service.ProbeNodePorts(ctx, model.UDP, probe.Every(16*time.Millisecond))
	Expect(traffic.Since(ctx, service.Created)).To(
		SettleOn(server.Backends()).Within(env.Deadlines.Programming).As("all eight answer through every node"))
})
