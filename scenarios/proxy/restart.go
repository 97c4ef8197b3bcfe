package proxy

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[proxy/restart] loses nothing, and moves no flow, when the proxy restarts", Serial, Needs(profile.ProxyProcess), func(ctx SpecContext) {
	env := New(ctx)
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 4})
	service := web.Expose(ctx, fixtures.NodePort)
	everyWay := func(options ...probe.Option) Traffic {
		return env.Probe(ctx, service.ClusterIP(model.TCP, model.UDP), probe.FromInside(), options...).
			And(env.Probe(ctx, service.NodePorts(model.TCP, model.UDP), probe.FromOutside(), options...))
	}
	fresh := everyWay(probe.Every(80 * time.Millisecond))
	Expect(fresh.Baseline(ctx)).To(Reach(web.Backends()))
	// A flow that is routed anew may get the same backend. With these, the odds that all of a node's do are below one in a million.
	seldom := probe.Every(160 * time.Millisecond)
	held := everyWay(probe.Held(), seldom).And(env.Probe(ctx, service.NodePorts(model.UDP), probe.FromOtherOutsideAddresses(7, 1), probe.Held(), seldom))
	Expect(held.Baseline(ctx)).To(Reach(web.Backends()))

	var restarts []*Outage
	for _, node := range env.Cluster.Nodes {
		restarts = append(restarts, env.Inject(ctx, fault.RestartProxy(node.Name)))
	}
	Expect(fresh.And(held).Since(ctx, restarts[0].Began)).To(SettleOn(web.Backends()).WithoutLoss().As("nothing is lost, and no flow moves"))
	for _, restart := range restarts {
		restart.Heal(ctx)
	}
	env.Observe(ctx, env.Deadlines.Repair.Limit) // through the new proxies' first periodic sync
})
