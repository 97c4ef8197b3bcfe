package fault

import (
	"context"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
)

// RestartProxyName is what scripts call RestartProxy.
const RestartProxyName = "restart-proxy"

func init() {
	declare(Declaration{
		Name:     RestartProxyName,
		Needs:    profile.ProxyProcess,
		Reach:    Momentary,
		Recovery: programmingDeadline,
		OnNode:   RestartProxy,
	})
}

// RestartProxy replaces a node's service proxy, as an upgrade would. The cluster starts the new one itself, so healing
// only waits until that has written its rules.
func RestartProxy(node string) Fault { return restartProxy{node} }

type restartProxy struct{ node string }

func (r restartProxy) String() string { return "restarting the proxy on " + r.node }

func (r restartProxy) Extent() history.Extent {
	return history.Extent{Node: r.node, Breaks: history.ProxyProcess}
}

func (r restartProxy) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(r.node)
	if err != nil {
		return time.Time{}, err
	}
	at := history.Now()
	return at, stopProxy(ctx, c, node)
}

func (r restartProxy) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(r.node)
	if err != nil {
		return time.Time{}, err
	}
	err = awaitProxy(ctx, c, node)
	return history.Now(), err
}
