package external

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[lb/any-node] forwards a balancer's address on every node, whether or not it has a backend", Needs(profile.LoadBalancer), func(ctx SpecContext) {
	env := New(ctx)
	rate := probe.Every(150 * time.Millisecond)
	deadline := env.Deadlines.Programming
	outside := env.Cluster.Offers.OutsideHost
	shop := env.Deploy(ctx, fixtures.Workload{Name: "shop", Replicas: 1})
	blog := env.Deploy(ctx, fixtures.Workload{Name: "blog", Replicas: 1})
	pods := slices.Concat(shop.Backends(), blog.Backends())
	Expect(env.Probe(ctx, PodIPs(pods, model.HTTP), probe.FromPods().On(env.Worker(0)), rate).Baseline(ctx)).To(Reach(pods))

	expectEveryNode := func(w *Workload, name string) *Service {
		GinkgoHelper()
		service := w.Balance(ctx, fixtures.WebPorts(80, 443))
		address := service.BalancerIP(model.HTTP, model.TCP)
		var traffic Traffic
		if outside {
			traffic = env.Probe(ctx, address, probe.FromOutsideSteered(), rate).And(env.Probe(ctx, address, probe.FromOutside(), rate))
		} else {
			traffic = env.Probe(ctx, address, probe.FromInside(), rate)
		}
		Expect(traffic.Since(ctx, service.Addressed)).To(SettleOn(pods).Within(deadline).As(name))
		return service
	}
	service := expectEveryNode(shop, "every node forwards")
	const separate = "a second Service on those ports stays separate"
	if !outside { // on a cluster that others use, the nodes may serve those ports themselves
		expectEveryNode(blog, separate)
		return
	}
	tried := env.Mark("trying the nodes' own addresses")
	own := env.Probe(ctx, service.ExternalIPs(env.NodeAddresses(), model.HTTP, model.TCP), probe.FromOutside(), rate)
	expectEveryNode(blog, separate)
	Expect(own.Since(ctx, tried)).To(SettleOn(pods).Within(deadline).As("a node's own address does not answer"))
})
