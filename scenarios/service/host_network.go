package service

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

var _ = It("[service/host-network] reaches backends in the nodes' own networks, from their own nodes too", Needs(profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	deadline := env.Deadlines.Programming
	exporter := env.DeployEverywhere(ctx, fixtures.Workload{Name: "exporter", HostNetwork: true, PortShift: 10_000})
	pods := exporter.Backends()
	Expect(env.ProbeLocally(ctx, pods).Baseline(ctx)).To(Reach(pods))

	service := exporter.Expose(ctx, fixtures.NodePort, fixtures.NamedTargets)
	rate := probe.Every(70 * time.Millisecond)
	traffic := env.Probe(ctx, service.ClusterIP(model.TCP, model.UDP), probe.FromInside(), rate).
		And(env.Probe(ctx, service.NodePorts(model.TCP, model.UDP), probe.FromOutside(), rate))
	Expect(traffic.Since(ctx, service.Created)).To(SettleOn(pods).Within(deadline).As("all answer everyone"))

	local := service.Change(ctx, "setting both policies to Local", fixtures.InternalLocal, fixtures.ExternalLocal)
	Expect(traffic.Since(ctx, local)).To(SettleOn(pods).Within(deadline).As("each node's own answers it"))
})
