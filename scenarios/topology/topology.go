package topology

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

// preferring returns a backend on every node, and traffic to them through every node, once the Service has a preference
// and every proxy follows it.
func preferring(ctx SpecContext, env *Env, preference, claim string) (*Workload, Traffic) {
	GinkgoHelper()
	web := env.DeployEverywhere(ctx, fixtures.Workload{Name: "web"})
	service := web.Expose(ctx, fixtures.NodePort)
	rate := probe.Every(70 * time.Millisecond) // at times one pod takes it all, and that beside the API server
	traffic := env.Probe(ctx, service.ClusterIP(model.TCP), probe.FromInside(), rate).
		And(env.Probe(ctx, service.NodePorts(model.TCP), probe.FromOutside(), rate))
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()))

	preferred := service.Change(ctx, "setting trafficDistribution to "+preference, fixtures.Distribution(preference))
	Expect(traffic.Since(ctx, preferred)).To(SettleOn(web.Backends()).AsPreferred().Within(env.Deadlines.Programming).As(claim))
	return web, traffic
}

// spillAndReturn leaves ready the backends of some nodes, then those of all the others, and then all. So every node's traffic
// must once spill over, and once come back.
func spillAndReturn(ctx SpecContext, env *Env, web *Workload, traffic Traffic, nodes []string) {
	GinkgoHelper()
	all := web.Backends()
	follows := func(ready model.Pods, claim string) {
		GinkgoHelper()
		changed := web.SetReadyOnly(ctx, ready)
		Expect(traffic.Since(ctx, changed)).To(SettleOn(web.Backends()).AsPreferred().Within(env.Deadlines.Programming).As(claim))
	}
	follows(all.On(nodes...), "it spills over where no backend is ready")
	follows(all.Without(all.On(nodes...)...), "it follows the ready backends")
	follows(all, "it comes back")
}
