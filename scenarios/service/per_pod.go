package service

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[service/per-pod] takes each per-pod Service to its own pod and no other", func(ctx SpecContext) {
	env := New(ctx)
	set := env.Deploy(ctx, fixtures.Workload{Name: "set", Replicas: 2, Stateful: true})
	left := env.Deploy(ctx, fixtures.Workload{Name: "left", Replicas: 1})
	right := env.Deploy(ctx, fixtures.Workload{Name: "right", Replicas: 1})
	all := func() model.Pods { return slices.Concat(set.Backends(), left.Backends(), right.Backends()) }
	trafficTo := func(service *Service) Traffic {
		return env.Probe(ctx, service.ClusterIP(model.HTTP), probe.FromPods(), probe.Every(80*time.Millisecond))
	}
	first, second := trafficTo(set.Expose(ctx, fixtures.OnlyPod("set-0"))), trafficTo(set.Expose(ctx, fixtures.OnlyPod("set-1")))
	toLeft, toRight := trafficTo(left.Expose(ctx)), trafficTo(right.Expose(ctx))
	Expect(first.And(second).And(toLeft).And(toRight).Baseline(ctx)).To(Reach(all()))

	replaced := set.Replace(ctx, set.Backends()[0])
	Expect(first.Since(ctx, replaced)).To(SettleOn(all()).Within(env.Deadlines.Programming).As("a Service by pod name follows its pod"))
	Expect(second.And(toRight).Since(ctx, replaced.Outset())).To(SettleOn(all()).WithoutLoss().As("the other Services are undisturbed"))

	replaced = left.Replace(ctx, left.Backends()...)
	Expect(toLeft.Since(ctx, replaced)).To(SettleOn(all()).Within(env.Deadlines.Programming).As("a Service by Deployment follows its pod"))
})
