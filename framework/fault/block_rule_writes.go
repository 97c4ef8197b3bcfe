package fault

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
)

// BlockRuleWrites leaves a node's service proxy running and watching, but takes away the program with which it writes
// its rules.
func BlockRuleWrites(node string) Fault { return &blockRuleWrites{node: node} }

type blockRuleWrites struct {
	node string
	// program is its path as the node sees it, and failures the proxy's count of failed writes before it went.
	program  string
	failures float64
}

// ruleWriters gives each proxy mode's program, and the metric that counts its failures.
var ruleWriters = map[string]struct{ program, failures string }{
	"iptables": {"iptables-restore", "kubeproxy_sync_proxy_rules_iptables_restore_failures_total"},
	"nftables": {"nft", "kubeproxy_sync_proxy_rules_nftables_sync_failures_total"},
}

func (b *blockRuleWrites) String() string {
	return "keeping the proxy on " + b.node + " from writing rules"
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
	if b.failures, err = countFailures(ctx, c, node); err != nil {
		return time.Time{}, err
	}
	b.program = fmt.Sprintf("/proc/%s/root/usr/sbin/%s", pid, writer.program)
	return timed(ctx, node, `mv "$1" "$1.away"`, b.program)
}

func (b *blockRuleWrites) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(b.node)
	if err != nil || b.program == "" {
		return time.Time{}, err
	}
	at, err := timed(ctx, node, `mv "$1.away" "$1"`, b.program)
	if err != nil {
		return time.Time{}, err
	}
	failures, err := countFailures(ctx, c, node)
	if err == nil && failures <= b.failures {
		err = errors.New("no write of the proxy's failed")
	}
	return at, err
}

func countFailures(ctx context.Context, c *cluster.Cluster, node cluster.Node) (float64, error) {
	metrics, err := node.ProxyMetrics(ctx)
	count, _ := metrics.Value(ruleWriters[c.Profile.ProxyMode].failures) // absent until the first
	return count, err
}
