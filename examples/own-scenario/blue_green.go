package main

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[shop/blue-green] switches a Service to another Deployment, and back", func(ctx SpecContext) {
	env := New(ctx)
	blue := env.Deploy(ctx, fixtures.Workload{Name: "blue", Replicas: 2})
	green := env.Deploy(ctx, fixtures.Workload{Name: "green", Replicas: 2})
	service := blue.Expose(ctx)
	traffic := env.Probe(ctx, service.ClusterIP(model.HTTP), probe.FromPods())
	Expect(traffic.Baseline(ctx)).To(Reach(blue.Backends()))

	switched := service.Change(ctx, "switching to green", fixtures.Selecting("green"))
	Expect(traffic.Since(ctx, switched)).To(SettleOn(green.Backends()).Within(env.Deadlines.Programming).As("only green answers"))

	undone := service.Change(ctx, "switching back", fixtures.Selecting("blue"))
	Expect(traffic.Since(ctx, undone)).To(SettleOn(blue.Backends()).Within(env.Deadlines.Programming).As("only blue answers"))
})
