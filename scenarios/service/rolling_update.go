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

var _ = It("[service/rolling-update] loses nothing while a Deployment that drains properly is rolled", func(ctx SpecContext) {
	env := New(ctx)
	deadline := env.Deadlines.Programming
	// Draining properly is taking new connections for as long as a proxy may lag, and keeping those that are open.
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 2, Linger: deadline.Limit, Drains: true})
	service := web.Expose(ctx, env.IfNodePorts(fixtures.NodePort))
	send := func(protocol model.Protocol, options ...probe.Option) Traffic {
		return env.Probe(ctx, service.ClusterIP(protocol), probe.FromPods(), options...).And(service.ProbeNodePorts(ctx, protocol, options...))
	}
	fresh, held := send(model.HTTP), send(model.TCP, probe.Held(), probe.Every(100*time.Millisecond))
	old := web.Backends()
	Expect(fresh.And(held).Baseline(ctx)).To(Reach(old))

	rolled := web.Roll(ctx)
	Expect(fresh.Since(ctx, rolled.Outset())).To(BeServedBy(slices.Concat(old, web.Backends())).As("no request is lost"))
	Expect(held.Since(ctx, rolled.Outset())).To(BeServedBy(old).As("no held connection is cut"))
	Expect(fresh.Since(ctx, rolled)).To(SettleOn(web.Backends()).Within(deadline).As("new connections leave the old pods"))
	env.ObserveUntil(ctx, rolled, deadline) // until the last of those has stopped listening
})
