package affinity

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

var _ = It("[affinity/timeout] keeps affinity while it is in use, and lets it lapse when it is not", Needs(profile.OutsideHost), func(ctx SpecContext) {
	const timeout, busyClients, idleClients = 2 * time.Second, 4, 28
	env := New(ctx)
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 3})
	service := web.Expose(ctx, fixtures.NodePort)
	busy := env.Probe(ctx, service.NodePorts(model.TCP), probe.FromOutsideAddresses(busyClients), probe.Every(80*time.Millisecond))
	Expect(busy.Baseline(ctx)).To(Reach(web.Backends()))

	// This claim stands for several time-outs, while the next is judged.
	enabled := service.Change(ctx, "turning affinity on", fixtures.AffinityFor(timeout))
	Expect(busy.Since(ctx, enabled)).To(SettleOn(web.Backends()).Within(env.Deadlines.Programming).As("it holds while in use"))

	// With so many clients, one idle spell each rules out chance.
	idle := env.Probe(ctx, service.NodePorts(model.TCP), probe.FromOtherOutsideAddresses(idleClients, busyClients), probe.Every(2*timeout))
	Expect(idle.Since(ctx, enabled)).To(LapseAmong(web.Backends()).As("it lapses when idle"))
})
