package affinity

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

var _ = It("[affinity/backend-loss] moves only the clients of a backend that turns unready", Needs(profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 3})
	service := web.Expose(ctx, fixtures.NodePort, fixtures.ClientIPAffinity)
	rate := probe.Every(120 * time.Millisecond)
	traffic := env.Probe(ctx, service.ClusterIP(model.TCP), probe.FromInside(), rate).
		And(env.Probe(ctx, service.NodePorts(model.TCP), probe.FromOutsideAddresses(4), rate))
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()))

	chosen := slices.MaxFunc(web.Backends(), func(a, b model.Pod) int { return traffic.LastAnsweredBy(a).Len() - traffic.LastAnsweredBy(b).Len() })
	displaced := traffic.LastAnsweredBy(chosen)
	unready := web.SetReady(ctx, chosen, false)
	Expect(displaced.Since(ctx, unready)).To(
		SettleOn(web.Backends()).Within(env.Deadlines.Programming).As("its clients move, and stick again"))
	Expect(traffic.Except(displaced).Since(ctx, unready.Outset())).To(SettleOn(web.Backends()).WithoutLoss().As("the others do not move"))

	off := service.Change(ctx, "turning affinity off", fixtures.NoAffinity)
	Expect(traffic.Since(ctx, off)).To(SettleOn(web.Backends()).Within(env.Deadlines.Programming).As("without affinity, each reaches every backend"))
})
