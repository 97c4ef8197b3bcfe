package fault

import (
	"context"
	"errors"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
)

func init() {
	declare(Declaration{
		Name:         "kill-node",
		Needs:        profile.NodeShell,
		Reach:        ItsNode,
		Recovery:     programmingDeadline,
		OnNode:       KillNode,
		RestartsPods: true,
	})
}

// KillNode cuts a node's power. Healing starts it again, and is done once the API says that it and its pods are ready.
func KillNode(node string) Fault { return killNode{node} }

type killNode struct{ node string }

func (k killNode) String() string { return "killing " + k.node }

func (k killNode) Extent() history.Extent {
	return history.Extent{Node: k.node, Breaks: history.WholeNode}
}

func (k killNode) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(k.node)
	if err != nil {
		return time.Time{}, err
	}
	at := history.Now()
	if err := node.Machine().Kill(ctx); err != nil {
		return time.Time{}, err
	}
	return at, cluster.Await(ctx, k.node+" to stop", func(ctx context.Context) error {
		running, err := node.Machine().Running(ctx)
		if running {
			return errors.New("it is running")
		}
		return err
	})
}

func (k killNode) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(k.node)
	if err != nil {
		return time.Time{}, err
	}
	running, err := node.Machine().Running(ctx)
	if err != nil {
		return time.Time{}, err
	}
	if running {
		return time.Time{}, errors.New("the node was running while it should have been dead")
	}
	started := history.Now()
	if err := node.Machine().Start(ctx); err != nil {
		return time.Time{}, err
	}
	err = cluster.Await(ctx, k.node+" to come back", func(ctx context.Context) error {
		if err := c.NodeReadySince(ctx, k.node, started); err != nil || !c.Profile.CNI.InstalledByKind() {
			return err
		}
		return c.PodRoutesLaid(ctx, node)
	})
	if err != nil {
		return time.Time{}, err
	}
	if err := c.RunNodeSetup(ctx, node); err != nil {
		return time.Time{}, err
	}
	return history.Now(), nil
}
