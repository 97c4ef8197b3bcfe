package node

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[node/drain] loses no request while each worker is drained under a disruption budget", Serial, func(ctx SpecContext) {
	env := New(ctx)
	deadline := env.Deadlines.Programming
	workers := env.Cluster.Workers()
	// With two, the second worker that is drained has both, and only the budget keeps one of them ready.
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: len(workers), Linger: deadline.Limit})
	web.Budget(ctx)
	service := web.Expose(ctx, fixtures.NodePort)
	rate := probe.Every(80 * time.Millisecond) // one pod takes it all, while its node starts another
	inside := env.Probe(ctx, service.ClusterIP(model.HTTP), probe.FromInside(), rate)
	traffic := inside.And(env.Probe(ctx, service.NodePorts(model.HTTP), probe.FromOutside(), rate))
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()))

	began := env.Mark("draining each worker")
	drained := began
	served := web.Backends()
	for _, worker := range workers {
		drained = web.Drain(ctx, worker.Name).Following(began)
		served = append(served, web.Backends().Without(served...)...)
	}
	Expect(traffic.Since(ctx, began)).To(BeServedBy(served).As("no request is lost"))
	Expect(traffic.Since(ctx, drained)).To(SettleOn(web.Backends()).Within(deadline).As("traffic leaves the evicted pods"))
	env.ObserveUntil(ctx, drained, deadline) // until the last of those has stopped listening
})
