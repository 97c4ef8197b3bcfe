package service

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[service/programming] follows a Service through its whole life", Headline, func(ctx SpecContext) {
	env := New(ctx)
	blue := env.Deploy(ctx, fixtures.Workload{Name: "blue", Replicas: 1})
	green := env.Deploy(ctx, fixtures.Workload{Name: "green", Replicas: 2})
	direct := env.Probe(ctx, PodIPs(green.Backends(), model.HTTP), probe.FromPods(), probe.Every(200*time.Millisecond))
	Expect(direct.Baseline(ctx)).To(Reach(green.Backends()))

	service := blue.Expose(ctx, env.IfNodePorts(fixtures.NodePortsFrom(env.NodePortNumber(30010))))
	rate := probe.Every(60 * time.Millisecond)
	traffic := env.Probe(ctx, service.ClusterIP(model.HTTP), probe.FromInside(), rate).And(service.ProbeNodePorts(ctx, model.HTTP, rate))
	follows := func(cause history.Moment, name string) {
		GinkgoHelper()
		pods := slices.Concat(blue.Backends(), green.Backends())
		Expect(traffic.Since(ctx, cause)).To(SettleOn(pods).Within(env.Deadlines.Programming).As(name))
	}

	follows(service.Created, "a new Service answers")
	follows(blue.Scale(ctx, 3), "new backends get a share")
	follows(blue.Scale(ctx, 2), "a removed backend gets none")
	follows(blue.Scale(ctx, 0), "without backends it refuses")
	follows(service.Change(ctx, "changing the selector", fixtures.Selecting("green")), "it follows its selector")
	follows(service.Delete(ctx), "a deleted Service is silent")
	follows(service.Recreate(ctx), "a recreated Service answers")
})
