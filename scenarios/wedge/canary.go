package wedge

import (
	"fmt"
	"math/rand/v2"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

const (
	usualInterval = 40 * time.Millisecond
	// mostProbes is how many a second all the nodes together send to the canary, which may be one pod.
	mostProbes = 2000
)

var _ = It("[wedge/canary] follows every change to a canary Service, on each node that is probed", EveryNode, func(ctx SpecContext) {
	env := New(ctx)
	canary := env.Deploy(ctx, fixtures.Workload{Name: "canary", Replicas: 1})
	// The baseline passes no proxy, as a real wedge is there before anyone looks for it.
	control := env.Deploy(ctx, fixtures.Workload{Name: "control", Replicas: 1}).Backends()
	direct := env.Probe(ctx, PodIPs(control, model.TCP), probe.FromPods().On(control[0].Node))
	Expect(direct.Baseline(ctx)).To(Reach(control))

	covered := "every node"
	if len(env.Cluster.Unprobed) > 0 {
		covered = "the nodes that are probed"
	}
	service := canary.Expose(ctx)
	// From the nodes too, as a CNI may take its pods past the proxy.
	interval := max(usualInterval, env.Interval(2, mostProbes))
	traffic := env.Probe(ctx, service.ClusterIP(model.TCP), probe.FromInside(), probe.Every(interval))
	Expect(traffic.Since(ctx, service.Created)).To(
		SettleOn(canary.Backends()).Within(env.Deadlines.Programming).As("the new Service reaches " + covered))

	// At irregular intervals, so that a proxy that wakes now and then cannot keep time with the changes.
	random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
	for i, replicas := range []int{2, 1, 3, 2, 1, 2, 3, 1} {
		env.Observe(ctx, time.Duration(random.Int64N(int64(2*time.Second))))
		var changed history.Moment
		if interval == usualInterval {
			changed = canary.Scale(ctx, replicas)
		} else { // the probes are too far apart to show in time that each of several backends gets a share
			changed = canary.Replace(ctx, canary.Backends()...)
		}
		Expect(traffic.Since(ctx, changed)).To(
			SettleOn(canary.Backends()).Within(env.Deadlines.Programming).As(fmt.Sprintf("change %d reaches %s", i+1, covered)))
	}
})
