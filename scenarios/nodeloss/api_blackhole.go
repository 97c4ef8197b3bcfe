package nodeloss

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[node-loss/api-blackhole] recovers when every kubelet's connections to the API server go silent", Serial, func(ctx SpecContext) {
	env := New(ctx)
	// The pods outlast the outage, as they would under Kubernetes' own timings. Replacements would hide the outage.
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 2, Toleration: 10 * time.Minute})
	traffic := env.Probe(ctx, web.Expose(ctx).ClusterIP(model.TCP), probe.FromPods())
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()))

	first := env.Mark("the API server's fail-over")
	var silenced history.Moment
	for _, node := range env.Cluster.Nodes {
		silenced = env.Inject(ctx, fault.SilenceKubelet(node.Name)).Began.Following(first)
	}
	silenced.What = first.What
	Expect(env.PolledStage(ctx, silenced, "every kubelet has reconnected", func() bool {
		return !slices.ContainsFunc(env.Cluster.Nodes, func(node cluster.Node) bool {
			heartbeat, err := env.Cluster.LastHeartbeat(ctx, node.Name)
			return err != nil || heartbeat.Before(silenced.At)
		})
	})).To(HappenWithin(env.Deadlines.FailOver))
	Expect(traffic.Since(ctx, silenced)).To(SettleOn(web.Backends()).Within(env.Deadlines.FailOver).As("the Service has its endpoints again"))
})
