package fault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
)

func init() {
	declare(Declaration{
		Name:     "block-rule-writes",
		Needs:    profile.KubeProxy,
		Reach:    ItsProxy,
		Recovery: repairDeadline,
		OnNode:   BlockRuleWrites,
	})
}

// BlockRuleWrites leaves a node's service proxy running and watching, but takes away the program with which it writes
// its rules.
func BlockRuleWrites(node string) Fault { return &blockRuleWrites{node: node} }

type blockRuleWrites struct {
	node string
	// program is the path, as the node sees it, of the program that is taken away.
	program string
	// before has the proxy's metrics from before the fault.
	before cluster.Metrics
}

// ruleWriters gives each proxy mode's program, and the metric that counts its failures if there is one.
var ruleWriters = map[string]struct{ program, failures string }{
	profile.IPTables: {"iptables-restore", "kubeproxy_sync_proxy_rules_iptables_restore_failures_total"},
	profile.NFTables: {"nft", "kubeproxy_sync_proxy_rules_nftables_sync_failures_total"},
	profile.IPVS:     {program: "ipset"}, // every sync needs it before it touches IPVS
}

func (b *blockRuleWrites) String() string {
	return "keeping the proxy on " + b.node + " from writing rules"
}

func (b *blockRuleWrites) Extent() history.Extent {
	return history.Extent{Node: b.node, Breaks: history.ProxyRules}
}

func (b *blockRuleWrites) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(b.node)
	if err != nil {
		return time.Time{}, err
	}
	writer, known := ruleWriters[c.Profile.ProxyMode]
	if !known {
		return time.Time{}, fmt.Errorf("%w: no program writes the rules in %s mode", ErrUnsupported, c.Profile.ProxyMode)
	}
	pid, err := node.ProxyPID(ctx)
	if err != nil {
		return time.Time{}, err
	}
	b.before, err = node.ProxyMetrics(ctx)
	if err != nil {
		return time.Time{}, err
	}
	b.program, err = node.Shell(ctx, `ls /proc/"$1"/root/{usr/,}sbin/"$2" 2>/dev/null | sort -r | grep -m 1 .`, pid, writer.program)
	if err != nil {
		return time.Time{}, fmt.Errorf("find the proxy's %s: %w", writer.program, err)
	}
	return timed(ctx, c, node, `mv "$1" "$1.away"`, b.program)
}

func (b *blockRuleWrites) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(b.node)
	if err != nil || b.program == "" {
		return time.Time{}, err
	}
	during, metricsErr := node.ProxyMetrics(ctx)
	at, err := timed(ctx, c, node, `mv "$1.away" "$1"`, b.program)
	if err := cmp.Or(err, metricsErr); err != nil {
		return at, err
	}
	if !failedToWrite(ruleWriters[c.Profile.ProxyMode].failures, b.before, during) {
		return at, errors.New("no write of the proxy's failed")
	}
	return at, nil
}

// failedToWrite goes by a counter of failures, or else by a sync that is still waiting.
func failedToWrite(counter string, before, during cluster.Metrics) bool {
	value := func(metrics cluster.Metrics, series string) float64 {
		found, _ := metrics.Value(series) // a counter is absent until it first counts
		return found
	}
	if counter == "" {
		return value(during, cluster.LastQueued) > value(during, cluster.LastSync)
	}
	return value(during, counter) > value(before, counter)
}
