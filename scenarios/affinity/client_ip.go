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

var _ = It("[affinity/client-ip] keeps each client with a backend of its own", Headline, Needs(profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 4})
	service := web.Expose(ctx, fixtures.NodePort)

	// Every probe has a fresh source port, so that only affinity, and not conntrack, can keep a client in place.
	rate := probe.Every(200 * time.Millisecond)
	traffic := env.Probe(ctx, service.ClusterIP(model.TCP, model.UDP), probe.FromInside(), rate).
		And(env.Probe(ctx, service.NodePorts(model.TCP, model.UDP), probe.FromOutsideAddresses(8), rate))
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()).As("without affinity, each client reaches every backend"))

	enabled := service.Change(ctx, "turning affinity on", fixtures.ClientIPAffinity)
	Expect(traffic.Since(ctx, enabled)).To(
		SettleOn(web.Backends()).Within(env.Deadlines.Programming).As("each client keeps one backend"))
	Expect(traffic.Since(ctx, enabled)).To(DifferAmong(web.Backends()))
})
