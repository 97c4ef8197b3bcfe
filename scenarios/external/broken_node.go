package external

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

// checkRound is how long a balancer may take to see that a mended node is healthy, whichever check it uses.
const checkRound = fixtures.BalancerPeriod + fixtures.BalancerTimeout

var _ = It("[lb/broken-node] shows which health check takes which kind of broken node out of a balancer", Serial, Needs(profile.ReverseProxy, profile.ProxyProcess, profile.ProxyHealthz), func(ctx SpecContext) {
	env := New(ctx)
	victim := env.Worker(0)
	elsewhere := []string{env.Worker(1)}
	deadline := env.Deadlines.Checked(fixtures.BalancerFailures, fixtures.BalancerPeriod, fixtures.BalancerTimeout)
	blue := env.Deploy(ctx, fixtures.Workload{Name: "blue", Replicas: 1, Nodes: elsewhere})
	green := env.Deploy(ctx, fixtures.Workload{Name: "green", Replicas: 1, Nodes: elsewhere})
	pods := slices.Concat(blue.Backends(), green.Backends())
	service := blue.Expose(ctx, fixtures.NodePort)

	// One balancer spreads traffic over the node ports three times, each time with another check of the nodes.
	balancer := service.StartBalancer(ctx)
	unchecked := env.Probe(ctx, balancer.Checking(fixtures.Unchecked), probe.FromOutside())
	byKubelet := env.Probe(ctx, balancer.Checking(fixtures.KubeletPort), probe.FromOutside())
	byHealthz := env.Probe(ctx, balancer.Checking(fixtures.ProxyHealthz), probe.FromOutside())
	Expect(unchecked.And(byKubelet).And(byHealthz).Baseline(ctx)).To(Reach(pods))
	table := checkTable{unchecked: unchecked, byKubelet: byKubelet, byHealthz: byHealthz, pods: pods, deadline: deadline}

	// The node's pod network dies. kubelet and the proxy still answer, so neither check has to catch it.
	networkOutage := env.Inject(ctx, fault.BreakPodNetwork(victim))
	Expect(unchecked.Since(ctx, networkOutage.Began)).To(
		NeverSettleOn(pods).Within(deadline).As("pod network dead: with no check, its share is lost"))
	table.record(ctx, "pod network dead", networkOutage.Began)

	mended := networkOutage.Heal(ctx)
	Expect(unchecked.Since(ctx, mended)).To(
		SettleOn(pods).Within(deadline).As("pod network dead: the node serves again"))
	Expect(byKubelet.And(byHealthz).Since(ctx, mended.Following(networkOutage.Began))).To(
		SettleOn(pods).Within(deadline).As("pod network dead: also where it was missed"))
	env.Observe(ctx, checkRound)

	// The node's proxy freezes, and misses the Service's move from blue to green. Only its own /healthz can tell.
	proxyOutage := env.Inject(ctx, fault.FreezeProxy(victim))
	moved := service.Change(ctx, "changing the selector", fixtures.Selecting("green"))
	Expect(unchecked.Since(ctx, moved)).To(
		NeverSettleOn(pods).Within(deadline).As("proxy frozen: with no check, its share is lost"))
	Expect(byHealthz.Since(ctx, moved)).To(
		SettleOn(pods).Within(deadline).As("proxy frozen: the proxy's /healthz catches it"))
	table.record(ctx, "proxy frozen", moved)

	thawed := proxyOutage.Heal(ctx)
	Expect(unchecked.And(byHealthz).Since(ctx, thawed)).To(
		SettleOn(pods).Within(deadline).As("proxy frozen: the node serves again"))
	Expect(byKubelet.Since(ctx, thawed.Following(proxyOutage.Began))).To(
		SettleOn(pods).Within(deadline).As("proxy frozen: also where it was missed"))
	env.Observe(ctx, checkRound)

	// The whole node dies, and both checks must catch it.
	killed := env.Inject(ctx, fault.KillNode(victim)).Began
	Expect(unchecked.Since(ctx, killed)).To(
		NeverSettleOn(pods).Within(deadline).As("node dead: with no check, its share is lost"))
	Expect(byKubelet.Since(ctx, killed)).To(
		SettleOn(pods).Within(deadline).As("node dead: kubelet's port catches it"))
	Expect(byHealthz.Since(ctx, killed)).To(
		SettleOn(pods).Within(deadline).As("node dead: the proxy's /healthz catches it"))
	table.record(ctx, "node dead", killed)
})

// checkTable is the reports' table of how soon each check takes a broken node out. It claims nothing, so it also
// shows what a check does about a breakage that it need not catch.
type checkTable struct {
	unchecked Traffic
	byKubelet Traffic
	byHealthz Traffic
	pods      model.Pods
	deadline  history.Deadline
}

// record adds the column for one breakage.
func (t checkTable) record(ctx SpecContext, breakage string, cause history.Moment) {
	const title = "How soon a balancer stops using a broken node"
	t.unchecked.Since(ctx, cause).RecordSettling(title, fixtures.Unchecked.String(), breakage, t.pods, t.deadline)
	t.byKubelet.Since(ctx, cause).RecordSettling(title, fixtures.KubeletPort.String(), breakage, t.pods, t.deadline)
	t.byHealthz.Since(ctx, cause).RecordSettling(title, fixtures.ProxyHealthz.String(), breakage, t.pods, t.deadline)
}
