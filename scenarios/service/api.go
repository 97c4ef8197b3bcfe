package service

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[service/api] leads every pod and node to kubernetes.default", func(ctx SpecContext) {
	env := New(ctx)
	control := env.Deploy(ctx, fixtures.Workload{Name: "control", Replicas: 1}).Backends()
	Expect(env.ProbeLocally(ctx, control).Baseline(ctx)).To(Reach(control))

	traffic := env.Probe(ctx, env.APIService(ctx), probe.FromInside(), probe.Every(env.Interval(2, 40)))
	Expect(traffic.Since(ctx, env.Mark("asking the API server"))).To(SettleOn(nil).WithoutLoss().As("the API server answers"))
})
