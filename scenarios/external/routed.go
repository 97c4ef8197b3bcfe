package external

import (
	"context"
	"net/netip"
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

var _ = It("[external-ip/routed] answers at an external IP only where something routes it to a node", Needs(profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	needExternalIPs(ctx, env)
	node := env.Worker(0)
	var routed, unrouted []netip.Addr
	for _, family := range env.Cluster.Families() {
		spare := env.Cluster.SpareIn(family)
		routed = append(routed, spare.Routed)
		unrouted = append(unrouted, spare.Unrouted)
	}

	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 2})
	service := web.Expose(ctx, fixtures.WebPorts(8000, 8443))
	send := func(addresses []netip.Addr, from probe.From) Traffic {
		return env.Probe(ctx, service.ExternalIPs(addresses, model.HTTP, model.TCP), from, probe.Every(80*time.Millisecond))
	}
	Expect(env.Probe(ctx, service.ClusterIP(model.HTTP), probe.FromPods().On(node)).Baseline(ctx)).To(Reach(web.Backends()))

	added := service.Change(ctx, "adding external IPs", fixtures.ExternalIPs(slices.Concat(routed, unrouted)...))
	toRouted := send(routed, probe.FromOutsideSteered())
	toUnrouted := send(unrouted, probe.FromOutside())
	// Kubernetes speaks only of traffic that comes into the cluster at an external IP, so what a pod gets is only recorded.
	defer send(unrouted, probe.FromPods().On(node)).RecordAnswers("Answers at an external IP that nothing routes", func(target model.Target) string {
		return string(target.Protocol)
	})
	deadline := env.Deadlines.Programming
	Expect(toRouted.Since(ctx, added)).To(SettleOn(web.Backends()).Within(deadline).As("a routed address answers"))
	Expect(toUnrouted.Since(ctx, added)).To(SettleOn(web.Backends()).Within(deadline).As("an unrouted one does not"))
})

func needExternalIPs(ctx context.Context, env *Env) {
	GinkgoHelper()
	off, err := env.Cluster.ExternalIPsOff(ctx)
	env.Require(err, "read the proxy's features")
	if off {
		Skip("needs externalIPs, and the proxy's feature gate AllowServiceExternalIPs is off")
	}
}
