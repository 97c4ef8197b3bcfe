package node

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

// youth is how long kubelet takes a container for one that it has only just started itself, and so for unready.
// The extra second is because the API rounds a container's start.
const youth = 11 * time.Second

var _ = It("[node/kubelet-restart] loses nothing when kubelet restarts", Serial, func(ctx SpecContext) {
	env := New(ctx)
	serve := func(name string) (model.Pods, Traffic) {
		GinkgoHelper()
		ring := env.DeployRing(ctx, fixtures.Workload{Name: name})
		traffic := ring.Across(ctx, model.TCP, probe.FromPods(), probe.Every(25*time.Millisecond))
		Expect(traffic.Baseline(ctx)).To(Reach(ring.Backends()))
		return ring.Backends(), traffic
	}
	old, toOld := serve("old")
	env.Observe(ctx, youth)
	young, toYoung := serve("young")

	began := env.Mark("restarting every kubelet")
	var restarts []*Outage
	for _, node := range env.Cluster.Nodes {
		restarts = append(restarts, env.Inject(ctx, fault.RestartKubelet(node.Name)))
	}
	for _, restart := range restarts {
		restart.Heal(ctx)
	}
	env.Observe(ctx, profile.StatusSync) // until each new kubelet must have reported on every pod
	Expect(toOld.Since(ctx, began)).To(SettleOn(old).WithoutLoss().As("an old pod loses no request"))
	Expect(toYoung.Since(ctx, began)).To(SettleOn(young).WithoutLoss().As("a young pod loses no request"))
})
