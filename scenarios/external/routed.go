package external

import (
	"net/netip"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[external-ip/routed] answers at an external IP only where something routes it to a node", func(ctx SpecContext) {
	env := New(ctx)
	node, spare := env.Cluster.Workers()[0], env.Cluster.Spare
	metrics, err := node.ProxyMetrics(ctx)
	env.Require(err, "read the proxy's features")
	if enabled, gated := metrics.Value(`kubernetes_feature_enabled{name="AllowServiceExternalIPs"`); gated && enabled == 0 {
		Skip("needs externalIPs, and the proxy's feature gate AllowServiceExternalIPs is off")
	}
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 2})
	service := web.Expose(ctx, fixtures.WebPorts(8000, 8443))
	send := func(address netip.Addr, from probe.From) Traffic {
		return env.Probe(ctx, service.ExternalIP(address, model.HTTP, model.TCP), from, probe.Every(80*time.Millisecond))
	}
	Expect(env.Probe(ctx, service.ClusterIP(model.HTTP), probe.FromPods().On(node.Name)).Baseline(ctx)).To(Reach(web.Backends()))

	added := service.Change(ctx, "adding external IPs", fixtures.ExternalIPs(node.Address, spare.Routed, spare.Unrouted))
	onNode, routed := send(node.Address, probe.FromOutside()), send(spare.Routed, probe.FromOutsideSteered())
	// That it answers a pod shows that only the route is missing.
	unrouted := send(spare.Unrouted, probe.FromOutside()).And(send(spare.Unrouted, probe.FromPods().On(node.Name)))
	deadline := env.Deadlines.Programming
	Expect(onNode.Since(ctx, added)).To(SettleOn(web.Backends()).Within(deadline).As("a node's address answers"))
	Expect(routed.Since(ctx, added)).To(SettleOn(web.Backends()).Within(deadline).As("a routed address answers"))
	Expect(unrouted.Since(ctx, added)).To(SettleOn(web.Backends()).Within(deadline).As("an unrouted one answers only inside"))
})
