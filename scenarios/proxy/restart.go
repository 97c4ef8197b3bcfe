package proxy

import (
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
	victim := env.Worker(0)
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 4})
	service := web.Expose(ctx, fixtures.NodePort)
	through := func(options ...probe.Option) Traffic {
		return env.Probe(ctx, service.ClusterIP(model.TCP, model.UDP), probe.FromInside().On(victim), options...).
			And(env.Probe(ctx, service.NodePorts(model.TCP, model.UDP).At(victim), probe.FromOutside(), options...))
	}
	fresh := through()
	Expect(fresh.Baseline(ctx)).To(Reach(web.Backends()))
	// A flow that is routed anew may get the same backend. With these, the odds that all do are below one in a million.
	held := through(probe.Held()).And(env.Probe(ctx, service.NodePorts(model.UDP).At(victim), probe.FromOtherOutsideAddresses(7, 1), probe.Held()))
	Expect(held.Baseline(ctx)).To(Reach(web.Backends()))

	restart := env.Inject(ctx, fault.RestartProxy(victim))
	Expect(fresh.And(held).Since(ctx, restart.Began)).To(SettleOn(web.Backends()).WithoutLoss().As("nothing is lost, and no flow moves"))
	restart.Heal(ctx)
	env.Observe(ctx, env.Deadlines.Repair.Limit) // through the new proxy's first periodic sync
})
