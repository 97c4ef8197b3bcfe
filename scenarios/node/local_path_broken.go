package node

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/diagnosis"
	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[probes/local-path-broken] takes a node's pods out of service when only that node cannot reach them", Serial, func(ctx SpecContext) {
	env := New(ctx)
	victim, deadlines := env.Worker(0), env.Deadlines
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: len(env.Cluster.Workers())})
	// Apart from those, since nobody reaches a pod while it is being restarted.
	mortal := env.Deploy(ctx, fixtures.Workload{Name: "mortal", Replicas: 1, Nodes: []string{victim}, Checks: fixtures.WithLiveness}).Backends()
	cutOff, others := web.RequireOn(victim), probe.FromInside().Except(victim)
	traffic := env.Probe(ctx, web.Expose(ctx).ClusterIP(model.HTTP), others)
	direct := env.Probe(ctx, PodIPs(cutOff, model.HTTP), others, probe.Every(100*time.Millisecond))
	Expect(traffic.And(direct).Baseline(ctx)).To(Reach(web.Backends()))

	outage := env.Inject(ctx, fault.BreakLocalPath(victim))
	unready := deadlines.Checked(fixtures.ReadinessFailures, fixtures.CheckPeriod, fixtures.CheckTimeout)
	Expect(env.Stage(ctx, outage.Began, AllUnready(cutOff))).To(HappenWithin(unready))
	Expect(traffic.Since(ctx, outage.Began)).To(SettleOn(web.Backends().NotOn(victim)).Within(unready).As("they leave the Service"))
	Expect(direct.Since(ctx, outage.Began)).To(SettleOn(cutOff).WithoutLoss().As("other nodes still reach them"))
	Expect(traffic.Diagnosis(ctx, "the diagnosis names the node and the path", web.Backends())).To(Be(diagnosis.LocalPath + " (" + victim + ")"))
	Expect(env.Stage(ctx, outage.Began, Restarted(mortal))).To(
		HappenWithin(deadlines.Restarted(fixtures.LivenessFailures, fixtures.CheckPeriod, fixtures.CheckTimeout, fixtures.StopGrace)))

	healed := outage.Heal(ctx)
	Expect(traffic.Since(ctx, healed)).To(
		SettleOn(web.Backends()).Within(deadlines.Checked(1, fixtures.CheckPeriod, fixtures.CheckTimeout)).As("they return to the Service"))
	Expect(env.Stage(ctx, healed, AllReady(mortal).As("the restarted pod is ready"))).To(HappenWithin(deadlines.Recovered(1)))
})
