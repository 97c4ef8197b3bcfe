package affinity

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

var _ = It("[affinity/stream] opens a WebSocket to the pod that was asked before, and keeps it through scaling", Needs(profile.LoadBalancer, profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	rate := probe.Every(200 * time.Millisecond)
	server := env.Deploy(ctx, fixtures.Workload{Name: "server", Replicas: 2})
	Expect(env.Probe(ctx, PodIPs(server.Backends(), model.WebSocket), probe.FromPods().On(env.Worker(0))).Baseline(ctx)).To(Reach(server.Backends()))

	service := server.Balance(ctx, fixtures.ClientIPAffinity)
	// Enough that they would not all meet the same pod twice by chance.
	clients := probe.FromOutsideAddresses(20)
	asked := env.Probe(ctx, service.BalancerIP(model.HTTP), clients, rate)
	Expect(asked.Since(ctx, service.Addressed)).To(SettleOn(server.Backends()).Within(env.Deadlines.Programming).As("each client keeps one pod"))

	opened := env.Mark("opening the WebSockets")
	streams := env.Probe(ctx, service.BalancerIP(model.WebSocket), clients, rate)
	Expect(asked.And(streams).Since(ctx, opened)).To(AgreeAmong(server.Backends()).As("the same pod takes the WebSocket"))

	first := server.Backends()
	scaled := server.Scale(ctx, 4)
	Expect(asked.And(streams).Since(ctx, scaled.Outset())).To(BeServedBy(first).As("both survive scaling"))
	env.ObserveUntil(ctx, scaled, env.Deadlines.Programming) // until every proxy must know of the new pods
})
