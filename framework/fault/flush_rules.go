package fault

import (
	"context"
	"fmt"
	"time"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
)

func init() {
	declare(Declaration{
		Name:     "flush-rules",
		Needs:    profile.KubeProxy,
		Reach:    ItsProxy,
		Recovery: programmingDeadline,
		OnNode:   FlushRules,
	})
}

// FlushRules removes, behind a proxy's back, the rules by which its node knows Service addresses.
// Healing restarts the proxy.
func FlushRules(node string) Fault { return flushRules{restartProxy{node}} }

type flushRules struct{ restart restartProxy }

// Each script takes the families as nft names them, and fails unless there were rules, and now are none.
// The proxy may be using either iptables backend.
var flushScripts = map[string]string{
	profile.IPTables: `for family; do
			for iptables in "$family"tables-{nft,legacy}; do
				$iptables -t nat -S KUBE-SERVICES 2>/dev/null | grep -q '^-A' && break
			done
			$iptables -t nat -S KUBE-SERVICES | grep -q '^-A'
			$iptables -t nat -F KUBE-SERVICES
			[ "$($iptables -t nat -S KUBE-SERVICES)" = '-N KUBE-SERVICES' ]
		done`,
	profile.NFTables: `for family; do
			nft list map $family kube-proxy service-ips | grep -q elements
			nft flush map $family kube-proxy service-ips
			[ "$(nft list map $family kube-proxy service-ips | grep -c elements)" = 0 ]
		done`,
	profile.IPVS: `grep -q ^TCP /proc/net/ip_vs
		` + clients.Program + ` flush-ipvs
		! grep -q ^TCP /proc/net/ip_vs`,
}

func (f flushRules) String() string { return "flushing the proxy's rules on " + f.restart.node }

func (f flushRules) Extent() history.Extent {
	return history.Extent{Node: f.restart.node, Breaks: history.ProxyRules}
}

func (f flushRules) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(f.restart.node)
	if err != nil {
		return time.Time{}, err
	}
	script, known := flushScripts[c.Profile.ProxyMode]
	if !known {
		return time.Time{}, fmt.Errorf("%w: there is no way to flush rules in %s mode", ErrUnsupported, c.Profile.ProxyMode)
	}
	var families []string
	for _, family := range c.Families() {
		families = append(families, family.Netfilter())
	}
	return timed(ctx, c, node, script, families...)
}

func (f flushRules) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	if _, err := f.restart.Inject(ctx, c); err != nil {
		return time.Time{}, err
	}
	return f.restart.Heal(ctx, c)
}
