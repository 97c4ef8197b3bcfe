package nodeloss

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[node-loss/tuning] evicts each pod on its own schedule, but moves all traffic at once", Serial, func(ctx SpecContext) {
	env := New(ctx)
	victim := env.Worker(0)
	tolerations := []time.Duration{2 * time.Second, 8 * time.Second, 14 * time.Second}
	var traffic Traffic
	var pods model.Pods
	var workloads []*Workload
	for _, toleration := range tolerations {
		web := env.Deploy(ctx, fixtures.Workload{Name: "web-" + toleration.String(), Replicas: len(env.Cluster.Workers()), Toleration: toleration})
		traffic = traffic.And(env.Probe(ctx, web.Expose(ctx).ClusterIP(model.TCP), probe.FromPods().Except(victim)))
		pods = append(pods, web.Backends()...)
		workloads = append(workloads, web)
	}
	Expect(traffic.Baseline(ctx)).To(Reach(pods))

	killed := env.Inject(ctx, fault.KillNode(victim)).Began
	unknown := env.Stage(ctx, killed, NodeUnknown(victim))
	taint := env.Stage(ctx, killed, NodeTainted(victim))
	Expect(unknown).To(HappenWithin(env.Deadlines.NodeLoss))
	// The longer tolerations outlast this deadline, so traffic cannot be waiting for eviction.
	Expect(traffic.Since(ctx, unknown.Reached())).To(
		SettleOn(pods.NotOn(victim)).Within(env.Deadlines.Programming).As("traffic leaves, whatever the toleration"))

	Expect(taint).To(HappenWithin(env.Deadlines.Replacement))
	for i, toleration := range tolerations {
		least, most := profile.Eviction(toleration)
		lost := workloads[i].RequireOn(victim)
		Expect(env.Stage(ctx, taint.Reached(), AllEvicted(lost).As(fmt.Sprintf("the %s pod is evicted", toleration)))).To(HappenWithin(most))
		Expect(env.Stage(ctx, taint.Reached(), FirstEvicted(lost).As(fmt.Sprintf("the %s pod stays until then", toleration)))).To(HappenNoSoonerThan(least))
	}
})
