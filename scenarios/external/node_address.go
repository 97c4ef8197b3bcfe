package external

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

// It plays alone, as with IPVS every other node takes the address for its own, which cuts its owner off.
var _ = It("[external-ip/node-address] answers at an external IP that is a node's own address", Serial, Needs(profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	needExternalIPs(ctx, env)
	node := env.Worker(0)
	web := env.DeployEverywhere(ctx, fixtures.Workload{Name: "web", Toleration: time.Hour})
	service := web.Expose(ctx, fixtures.WebPorts(8000, 8443))
	inside := env.Probe(ctx, service.ClusterIP(model.HTTP), probe.FromPods().On(env.Worker(1)))
	Expect(inside.Baseline(ctx)).To(Reach(web.Backends()))

	addresses := env.NodeAddresses(node)
	added := service.Change(ctx, "adding the address of "+node, fixtures.ExternalIPs(addresses...))
	traffic := env.Probe(ctx, service.ExternalIPs(addresses, model.HTTP, model.TCP), probe.FromOutside(), probe.Every(80*time.Millisecond))
	Expect(traffic.Since(ctx, added)).To(SettleOn(web.Backends()).Within(env.Deadlines.Programming).As("a node's address answers"))
	Expect(inside.Since(ctx, added.Outset())).To(SettleOn(web.Backends()).WithoutLoss().As("pods elsewhere still reach that node's backend"))
})
