package connection

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/check"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[connection/steady] loses nothing, and is not slow, while nothing touches the Service", Background, func(ctx SpecContext) {
	const (
		leastWatch = 30 * time.Second
		// A proxy adds a few rules to a request's way. It has no cause to add the like of several round trips.
		slowest = 10
	)
	env := New(ctx)
	web := env.DeployEverywhere(ctx, fixtures.Workload{Name: "web"})
	pods := web.Backends()
	Expect(env.ProbeLocally(ctx, pods[:1]).Baseline(ctx)).To(Reach(pods))

	service := web.Expose(ctx, env.IfNodePorts(fixtures.NodePort))
	env.ObserveUntil(ctx, service.Created, env.Deadlines.Programming)
	rate := probe.Every(env.Interval(6, 80))
	traffic := env.Probe(ctx, service.ClusterIP(model.TCP, model.UDP), probe.FromInside(), rate).
		And(service.ProbeNodePorts(ctx, model.TCP, rate)).
		And(service.ProbeNodePorts(ctx, model.UDP, rate))
	direct := env.ProbeNext(ctx, pods, model.TCP, probe.FromPods(), probe.Every(500*time.Millisecond))
	began := env.Mark("leaving the Service alone")
	Expect(traffic.And(direct).Since(ctx, began)).To(BeServedBy(pods).As("no request is lost"))
	env.ObserveBesideOthers(ctx, leastWatch)
	Expect(traffic.Since(ctx, began)).To(KeepPaceWith(direct, slowest).As("it is not slow beside direct traffic"))

	probes := traffic.Probes()
	env.Note("A Service that nothing touches", "all paths together", "Probes", fmt.Sprint(probes))
	env.Note("A Service that nothing touches", "all paths together", "A pass rules out, with 95% confidence",
		fmt.Sprintf("losing 1 in %.0f or more", 1/check.LossRuledOut(probes)))
})
