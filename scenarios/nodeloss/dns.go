package nodeloss

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[node-loss/dns] resolves names again after losing the node of a DNS replica", Serial, func(ctx SpecContext) {
	env := New(ctx)
	replicas, err := env.Cluster.DNSPods(ctx)
	env.Require(err, "find the DNS replicas")
	// The replicas are on different nodes, so one at least is on a worker.
	victim := replicas[0].Spec.NodeName
	if node, _ := env.Cluster.Node(victim); node.ControlPlane {
		victim = replicas[1].Spec.NodeName
	}
	// A cluster IP resolves with or without backends, so only the DNS replica is at stake.
	service := env.Deploy(ctx, fixtures.Workload{Name: "web"}).Expose(ctx)
	lookUps := env.Probe(ctx, service.Name(ctx), probe.FromPods().Except(victim))
	Expect(lookUps.Baseline(ctx)).To(Reach(nil))

	killed := env.Inject(ctx, fault.KillNode(victim)).Began
	Expect(lookUps.Since(ctx, killed)).To(SettleOn(nil).Within(env.Deadlines.NodeLoss).As("look-ups succeed again"))
	env.ObserveUntil(ctx, killed, env.Deadlines.Replacement) // look-ups must keep working while the replica is replaced
})
