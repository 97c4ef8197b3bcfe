package service

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[service/terminating] uses terminating backends only while nothing else serves", func(ctx SpecContext) {
	env := New(ctx)
	deadline := env.Deadlines.Programming
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 1, Linger: 5 * time.Minute})
	traffic := env.Probe(ctx, web.Expose(ctx).ClusterIP(model.HTTP), probe.FromInside(), probe.Every(60*time.Millisecond))
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()))

	draining := web.Backends()[0]
	draining.Terminating = true
	terminated := web.Scale(ctx, 0)
	Expect(traffic.Since(ctx, terminated.Outset())).To(SettleOn(model.Pods{draining}).WithoutLoss().As("a terminating backend serves on"))
	env.Observe(ctx, deadline.Limit) // until every proxy must have seen it terminate

	Expect(traffic.Since(ctx, web.SetReady(ctx, draining, false))).To(SettleOn(nil).Within(deadline).As("but not once it stops serving"))
	Expect(traffic.Since(ctx, web.SetReady(ctx, draining, true))).To(SettleOn(model.Pods{draining}).Within(deadline).As("and again when it resumes"))

	scaled := web.Scale(ctx, 1)
	Expect(traffic.Since(ctx, scaled)).To(SettleOn(append(model.Pods{draining}, web.Backends()...)).Within(deadline).As("a ready backend takes over"))
})
