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

var _ = It("[udp/flow-first-backend] takes a flow to a backend that comes later, and then to its successor", Needs(profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	deadline := env.Deadlines.Programming
	server := env.Deploy(ctx, fixtures.Workload{Name: "server", Replicas: 2, Standby: true})
	first, second := server.Backends()[0], server.Backends()[1]
	service := server.Expose(ctx, fixtures.NodePort)
	Expect(env.ProbeLocally(ctx, model.Pods{second}).Baseline(ctx)).To(Reach(server.Backends()))

	// A proxy that works at the socket routes a flow once, as it is opened, so every proxy must know of the Service first.
	env.ObserveUntil(ctx, service.Created, deadline)
	rate := probe.Every(60 * time.Millisecond)
	flows := env.Probe(ctx, service.ClusterIP(model.UDP), probe.FromInside(), probe.Held(), rate).
		And(env.Probe(ctx, service.NodePorts(model.UDP), probe.FromOutside(), probe.Held(), rate))
	// Only that they have been sending matters. A flow that has no backend has nothing to lose as it gets one.
	flows.ObserveProbes(ctx, 10)

	ready := server.SetReady(ctx, first, true)
	Expect(flows.Since(ctx, ready)).To(SettleOn(server.Backends()).Within(deadline).As("the flows reach the first backend"))

	joined := server.SetReady(ctx, second, true)
	replaced := server.Replace(ctx, first).Following(joined)
	Expect(flows.Since(ctx, replaced)).To(SettleOn(server.Backends()).Within(deadline).As("they move when it is deleted"))
})
