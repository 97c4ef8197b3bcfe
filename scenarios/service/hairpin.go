package service

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[service/hairpin] answers a pod that calls its own Service, and its neighbour", func(ctx SpecContext) {
	env := New(ctx)
	web := env.DeployEverywhere(ctx, fixtures.Workload{Name: "web", Stateful: true, AlsoClient: true})
	Expect(env.ProbeLocally(ctx, web.Backends()).Baseline(ctx)).To(Reach(web.Backends()))

	var traffic Traffic
	var created history.Moment
	rate := probe.Every(80 * time.Millisecond)
	for _, pod := range web.Backends() {
		service := web.Expose(ctx, fixtures.OnlyPod(pod.Name))
		clusterIP := service.ClusterIP(model.HTTP, model.UDP)
		traffic = traffic.
			And(env.Probe(ctx, clusterIP, probe.FromBackends(model.Pods{pod}), rate)).
			And(env.Probe(ctx, clusterIP, probe.FromPods().On(pod.Node), rate))
		created = service.Created
	}
	Expect(traffic.Since(ctx, created)).To(SettleOn(web.Backends()).Within(env.Deadlines.Programming).As("both are answered"))
})
