package wedge

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[wedge/liveness-restart] recovers a frozen proxy by its liveness probe alone", Serial, Needs(profile.KubeProxy), func(ctx SpecContext) {
	env := New(ctx)
	liveness := fault.ProxyLiveness{Failures: 8, Period: time.Second, Timeout: time.Second, Grace: time.Second}
	deadline := env.Deadlines.Restarted(liveness.Failures, liveness.Period, liveness.Timeout, liveness.Grace)
	env.Inject(ctx, liveness)
	w := prepareWedge(ctx, env)
	node, err := env.Cluster.Node(w.victim)
	env.Require(err, "find "+w.victim)
	frozen, err := node.ProxyPID(ctx)
	env.Require(err, "find the proxy")

	freeze := env.Inject(ctx, fault.FreezeProxyUntilKilled(w.victim))
	replaced := w.replaceBackends(ctx)
	Expect(env.PolledStage(ctx, freeze.Began, "the proxy is restarted", func() bool {
		pid, err := node.ProxyPID(ctx)
		return err == nil && pid != frozen
	})).To(HappenWithin(deadline))
	w.expectToCatchUp(ctx, freeze.Began, deadline)
	w.detectors.Record("liveness-restart", freeze.Began, w.stale.Since(ctx, replaced), w.web.Backends())
})
