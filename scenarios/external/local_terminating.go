package external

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

var _ = It("[lb/local-terminating] serves from a node's terminating backend under Local policies, and fails its health check", Needs(profile.LoadBalancer, profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	deadline := env.Deadlines.Programming
	rate := probe.Every(80 * time.Millisecond)
	web := env.DeployEverywhere(ctx, fixtures.Workload{Name: "web", Linger: 5 * time.Minute})
	service := web.Balance(ctx, fixtures.ExternalLocal, fixtures.InternalLocal)
	traffic := env.Probe(ctx, service.NodePorts(model.HTTP), probe.FromOutside(), rate).
		And(env.Probe(ctx, service.ClusterIP(model.HTTP), probe.FromInside(), rate))
	checks := env.Probe(ctx, service.HealthChecks(), probe.FromOutside(), rate)
	all := web.Backends()
	Expect(traffic.And(checks).Baseline(ctx)).To(Reach(all))

	scaleTo := func(replicas int, when string) {
		GinkgoHelper()
		scaled := web.Scale(ctx, replicas)
		pods := slices.Clone(all)
		for i, pod := range pods {
			pods[i].Terminating = !web.Backends().Has(pod.UID)
		}
		Expect(checks.Since(ctx, scaled)).To(SettleOn(pods).Within(deadline).As("only ready backends pass the check, " + when))
		Expect(traffic.Since(ctx, scaled.Outset())).To(SettleOn(pods).WithoutLoss().As("each node's own backend serves on, " + when))
	}
	scaleTo(1, "with one ready")
	scaleTo(0, "with none")
})
