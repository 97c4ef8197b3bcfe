package fault

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
)

// Drop drops what a node routes, or sends, that matches an nftables expression, before any proxy has seen it.
func Drop(node, what, expression string) Fault {
	return &filter{
		what:   fmt.Sprintf("dropping %s on %s", what, node),
		node:   node,
		breaks: history.WholeNode,
		chains: func(context.Context, *cluster.Cluster, cluster.Node) (string, error) {
			return fmt.Sprintf("chain routed { type filter hook prerouting priority raw; %[1]s counter drop; }\n"+
				"chain sent { type filter hook output priority raw; %[1]s counter drop; }", expression), nil
		},
	}
}

// filter is a fault that silently drops some of a node's packets. It proves itself by having counted some.
type filter struct {
	what   string
	node   string
	breaks history.Part
	chains chains
	// table is the name of the nftables table. It is set as soon as the table may exist.
	table string
}

// chains returns the body of an nftables table, each of whose rules has a counter.
type chains func(context.Context, *cluster.Cluster, cluster.Node) (string, error)

func (f *filter) String() string { return f.what }

func (f *filter) Extent() history.Extent {
	return history.Extent{Node: f.node, Breaks: f.breaks}
}

func (f *filter) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(f.node)
	if err != nil {
		return time.Time{}, err
	}
	chains, err := f.chains(ctx, c, node)
	if err != nil {
		return time.Time{}, err
	}
	f.table = fmt.Sprintf("netdrill_%d", time.Now().UnixNano())
	return timed(ctx, c, node, `nft --file - <<< "$1"`, fmt.Sprintf("table inet %s {\n%s\n}", f.table, chains))
}

var counted = regexp.MustCompile(`counter packets [1-9]`)

func (f *filter) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(f.node)
	if err != nil || f.table == "" {
		return time.Time{}, err
	}
	rules, err := node.Run(ctx, "nft", "list", "table", "inet", f.table)
	if err != nil {
		return time.Time{}, err
	}
	at, err := timed(ctx, c, node, `nft delete table inet "$1"`, f.table)
	if err == nil && !counted.MatchString(rules) {
		err = errors.New("its rules dropped no packet")
	}
	return at, err
}
