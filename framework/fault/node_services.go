package fault

import (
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
		Name:     "stop-runtime",
		Needs:    profile.NodeShell,
		Reach:    ItsPods,
		Recovery: programmingDeadline,
		OnNode:   StopRuntime,
	})
	declare(Declaration{
		Name:     "restart-kubelet",
		Needs:    profile.NodeShell,
		Reach:    Momentary,
		Recovery: programmingDeadline,
		OnNode:   RestartKubelet,
	})
}

// StopRuntime stops a node's container runtime. Its containers go on running.
func StopRuntime(node string) Fault { return stopRuntime{node} }

type stopRuntime struct{ node string }

// runtimeStopped is a file that a node loses when it restarts, which rightly starts its runtime.
const runtimeStopped = "/run/netdrill-runtime-stopped"

func (s stopRuntime) String() string { return "stopping containerd on " + s.node }

func (s stopRuntime) Extent() history.Extent {
	return history.Extent{Node: s.node, Breaks: history.WholeNode}
}

func (s stopRuntime) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(s.node)
	if err != nil {
		return time.Time{}, err
	}
	return timed(ctx, c, node, `touch "$1"; systemctl stop containerd; ! systemctl is-active containerd`, runtimeStopped)
}

func (s stopRuntime) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(s.node)
	if err != nil {
		return time.Time{}, err
	}
	_, didNotHold := node.Shell(ctx, `[ ! -e "$1" ] || ! systemctl is-active --quiet containerd`, runtimeStopped)
	at, err := timed(ctx, c, node, `rm --force "$1"; systemctl start containerd`, runtimeStopped)
	if err == nil && didNotHold != nil {
		err = fmt.Errorf("containerd ran while it should have been stopped: %w", didNotHold)
	}
	return at, err
}

// RestartKubelet restarts a node's kubelet, as an upgrade would. Healing only waits for the new one's heartbeat.
func RestartKubelet(node string) Fault { return &restartKubelet{node: node} }

type restartKubelet struct {
	node    string
	started time.Time
}

func (r *restartKubelet) String() string { return "restarting kubelet on " + r.node }

func (r *restartKubelet) Extent() history.Extent {
	return history.Extent{Node: r.node, Breaks: history.NoPart}
}

func (r *restartKubelet) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(r.node)
	if err != nil {
		return time.Time{}, err
	}
	at, err := timed(ctx, c, node, `pid() { systemctl show --property MainPID kubelet; }
		old=$(pid); systemctl restart kubelet; [ "$(pid)" != "$old" ]`)
	r.started = history.Now()
	return at, err
}

func (r *restartKubelet) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	err := cluster.Await(ctx, "the new kubelet", func(ctx context.Context) error {
		heartbeat, err := c.LastHeartbeat(ctx, r.node)
		if err == nil && heartbeat.Before(r.started) {
			return errors.New("it has sent no heartbeat")
		}
		return err
	})
	return history.Now(), err
}
