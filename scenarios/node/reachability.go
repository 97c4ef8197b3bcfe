package node

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[probes/reachability] reaches each of its pods from every node and pod, and from kubelet", func(ctx SpecContext) {
	env := New(ctx)
	rate, nodes := probe.Every(200*time.Millisecond), len(env.Cluster.BackendNodes())
	// Without checks, so that a pod which its node cannot reach is a failure, and not a set-up that never ends.
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: nodes, Everywhere: true, Checks: fixtures.NoChecks, AlsoClient: true})
	pods := web.Backends()
	Expect(env.Probe(ctx, PodIPs(pods[:1], model.TCP), probe.FromBackends(pods[:1])).Baseline(ctx)).To(Reach(pods))

	service := web.Expose(ctx, env.IfNodePorts(fixtures.NodePort))
	traffic := env.Probe(ctx, PodIPs(pods, model.TCP), probe.FromInside(), rate)
	if env.Cluster.Offers.NodePorts {
		for _, node := range env.Cluster.Nodes {
			traffic = traffic.And(env.Probe(ctx, service.NodePorts(model.TCP).At(node.Name), probe.FromNodes().On(node.Name)))
		}
	}
	defer traffic.RecordAnswers("Who reaches whom: probes answered", func(target model.Target) string {
		if target.Route == model.ByNodePort {
			return "its own node port"
		}
		return "pod on " + pods.Where(func(pod model.Pod) bool { return slices.Contains(pod.Addresses(), target.Address) })[0].Node
	})
	// The model also demands that a pod sees each client's own address.
	Expect(traffic.Since(ctx, service.Created)).To(SettleOn(pods).Within(env.Deadlines.Programming).As("all answer"))

	checked, started := env.Launch(ctx, fixtures.Workload{Name: "checked", Replicas: nodes, Everywhere: true, Checks: fixtures.WithLiveness})
	Expect(env.Stage(ctx, started, AllReady(checked.Backends()).As("HTTP probes pass"))).To(
		HappenWithin(env.Deadlines.Checked(1, fixtures.CheckPeriod, fixtures.CheckTimeout)))
	env.ObserveUntil(ctx, started, env.Deadlines.Checked(fixtures.LivenessFailures, fixtures.CheckPeriod, fixtures.CheckTimeout))
	Expect(env.Stage(ctx, started, Restarted(checked.Backends()).As("a TCP probe restarts a pod"))).To(NeverHappen())
})
