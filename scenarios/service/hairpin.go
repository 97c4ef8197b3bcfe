package service

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[service/hairpin] answers a pod that calls its own Service, and its neighbour", func(ctx SpecContext) {
	env := New(ctx)
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 1, AlsoClient: true})
	neighbour := probe.FromPods().On(web.Backends()[0].Node)
	Expect(env.Probe(ctx, PodIPs(web.Backends(), model.HTTP), neighbour).Baseline(ctx)).To(Reach(web.Backends()))

	service := web.Expose(ctx)
	clusterIP := service.ClusterIP(model.HTTP, model.UDP)
	traffic := env.Probe(ctx, clusterIP, probe.FromBackends(web.Backends())).And(env.Probe(ctx, clusterIP, neighbour))
	Expect(traffic.Since(ctx, service.Created)).To(SettleOn(web.Backends()).Within(env.Deadlines.Programming).As("both are answered"))
})
