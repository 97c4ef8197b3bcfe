package scenarios

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/cluster"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

// Outages returns the lengths of those that Accuracy measures, in order.
func Outages() []time.Duration {
	return []time.Duration{time.Second, 2 * time.Second, 3 * time.Second, 5 * time.Second, 8 * time.Second}
}

func measureOutages(ctx SpecContext) {
	env := New(ctx)
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 1})
	traffic := env.Probe(ctx, web.Expose(ctx).ClusterIP(model.TCP, model.UDP), probe.FromInside())
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()))

	for _, length := range Outages() {
		deadline := history.Deadline{Name: "outage", Limit: length + time.Second, Derivation: "its length + 1s"}
		outage := env.Inject(ctx, blackout{web.Backends()[0], length})
		Expect(traffic.Since(ctx, outage.Began)).To(SettleOn(web.Backends()).Within(deadline).As(fmt.Sprint("an outage of ", length)))
		outage.Heal(ctx)
	}
}

// blackout drops a pod's probes between two whole seconds of the kernel's clock, so no program's delay is in its length.
type blackout struct {
	pod    model.Pod
	length time.Duration
}

func (b blackout) String() string { return fmt.Sprintf("cutting %s off for %s", b.pod, b.length) }

func (b blackout) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	from := history.Now().Truncate(time.Second).Add(2 * time.Second)
	err := b.run(ctx, c, `nft --file - <<< "$1"; [ "$(date +%s)" -lt "$2" ]`, fmt.Sprintf(`table ip netdrill_blackout {
		chain out {
			type filter hook postrouting priority 0
			ip daddr %s th dport { %d, %d } meta time >= %d meta time < %d counter drop
		}
	}`, b.pod.Address, fixtures.TCPPort, fixtures.UDPPort, from.Unix(), from.Add(b.length).Unix()), fmt.Sprint(from.Unix()))
	return from, err
}

func (b blackout) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	err := b.run(ctx, c, `rules=$(nft list table ip netdrill_blackout); nft delete table ip netdrill_blackout; grep 'counter packets [1-9]' <<< "$rules"`)
	return history.Now(), err
}

func (b blackout) run(ctx context.Context, c *cluster.Cluster, script string, args ...string) error {
	node, err := c.Node(b.pod.Node)
	if err == nil {
		_, err = node.Shell(ctx, script, args...)
	}
	return err
}
