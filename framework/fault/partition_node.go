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
		Name:     "partition-node",
		Needs:    profile.NodeShell,
		Reach:    ItsNode,
		Recovery: reconnectDeadline,
		OnNode:   PartitionNode,
	})
}

// PartitionNode silently drops all that a node sends or is sent, while it and its pods go on running.
// Healing is done when packets flow again; how long the node then takes to recover is the scenario's to judge.
func PartitionNode(node string) Fault { return partitionNode{node} }

type partitionNode struct{ node string }

// partitionRules drop packets, because taking the link down would lose the node its default route for good.
const partitionRules = `table inet netdrill_partition {
	chain arriving { type filter hook prerouting priority -500; iifname "eth0" drop; }
	chain leaving { type filter hook postrouting priority 500; oifname "eth0" drop; }
}`

func (p partitionNode) String() string { return "cutting off " + p.node }

func (p partitionNode) Extent() history.Extent {
	return history.Extent{Node: p.node, Breaks: history.WholeNode}
}

func (p partitionNode) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(p.node)
	if err != nil {
		return time.Time{}, err
	}
	at, err := timed(ctx, c, node, `nft --file - <<< "$1"`, partitionRules)
	if err != nil {
		return time.Time{}, err
	}
	return at, expectReachable(ctx, c, node, false)
}

func (p partitionNode) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(p.node)
	if err != nil {
		return time.Time{}, err
	}
	didNotHold := expectReachable(ctx, c, node, false)
	at, err := timed(ctx, c, node, "nft delete table inet netdrill_partition")
	if err != nil {
		return time.Time{}, err
	}
	return at, errors.Join(didNotHold, cluster.Await(ctx, p.node+" to answer", func(ctx context.Context) error {
		return expectReachable(ctx, c, node, true)
	}))
}

// expectReachable tries kubelet's port from the outside host.
func expectReachable(ctx context.Context, c *cluster.Cluster, node cluster.Node, want bool) error {
	output, err := c.Outside.Shell(ctx, `timeout 1 bash -c '< /dev/tcp/$0/10250' "$1" 2>/dev/null && echo open || echo silent`, node.Address.String())
	if err == nil && (output == "open") != want {
		return fmt.Errorf("the kubelet port of %s is %s", node, output)
	}
	return err
}
