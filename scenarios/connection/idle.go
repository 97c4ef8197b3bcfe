package connection

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

// leastSilence is longer than any of conntrack's time-outs for TCP but that of an established connection, so a connection
// that it has taken for something else is forgotten too.
const leastSilence = 125 * time.Second

var _ = It("[connection/idle] keeps connections that say nothing for minutes", Background, func(ctx SpecContext) {
	env := New(ctx)
	// A connection that is routed anew, to its only backend, would go on working. Among several, some are not so lucky.
	web := env.DeployEverywhere(ctx, fixtures.Workload{Name: "web"})
	service := web.Expose(ctx, env.IfNodePorts(fixtures.NodePort))
	held := []probe.Option{probe.Held(), probe.Every(env.Interval(12, 200))}
	var traffic Traffic
	for range 4 {
		traffic = traffic.And(env.Probe(ctx, service.ClusterIP(model.TCP), probe.FromInside(), held...)).And(service.ProbeNodePorts(ctx, model.TCP, held...))
	}
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()))

	speak := traffic.Silence("leaving the connections idle")
	env.ObserveBesideOthers(ctx, leastSilence)
	silence := speak()
	env.Note("Idle connections", "all", "Silent for", silence.At.Sub(silence.Began).Round(time.Second).String())
	Expect(traffic.Since(ctx, silence)).To(SettleOn(web.Backends()).WithoutLoss().As("each still works, with its own backend"))
})
