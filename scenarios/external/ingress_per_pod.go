package external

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

var _ = It("[ingress/per-pod] takes each URL path to its own pod, from outside", Needs(profile.LoadBalancer, profile.ReverseProxy), func(ctx SpecContext) {
	env := New(ctx)
	set := env.Deploy(ctx, fixtures.Workload{Name: "set", Replicas: 2, Stateful: true})
	first := set.Expose(ctx, fixtures.OnlyPod("set-0"))
	second := set.Expose(ctx, fixtures.OnlyPod("set-1"))
	Expect(env.Probe(ctx, second.ClusterIP(model.HTTP), probe.FromPods(), probe.Every(100*time.Millisecond)).Baseline(ctx)).To(Reach(set.Backends()))

	ingress := env.DeployIngress(ctx, first, second)
	toFirst := env.Probe(ctx, ingress.To(first), probe.FromOutside())
	toSecond := env.Probe(ctx, ingress.To(second), probe.FromOutside())
	Expect(toFirst.And(toSecond).Since(ctx, ingress.Addressed)).To(
		SettleOn(set.Backends()).Within(env.Deadlines.Programming).As("each path reaches its pod"))

	// The second path must go on reaching its pod, as no new claim names it.
	replaced := set.Replace(ctx, set.Backends()[0])
	Expect(toFirst.Since(ctx, replaced)).To(SettleOn(set.Backends()).Within(env.Deadlines.Programming).As("a path follows its pod"))
})
