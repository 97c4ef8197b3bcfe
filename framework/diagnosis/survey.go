package diagnosis

import (
	"context"
	"slices"
	"sync"

	"github.com/netdrill/netdrill/framework/cluster"
)

// survey is what the nodes showed while some failures went on. Where they have no shell, it has only their proxies.
type survey struct {
	cluster *cluster.Cluster
	// nodes are those that are running.
	nodes   []cluster.Node
	proxies map[string]proxyState
	// odd are the settings in which a node stands alone, and losses the counters of lost packets that grew.
	odd, losses []oddity
}

// takeSurvey follows the failures' packets meanwhile.
func takeSurvey(ctx context.Context, c *cluster.Cluster, failures []*facts) survey {
	s := survey{cluster: c}
	if !slices.ContainsFunc(failures, func(f *facts) bool { return !f.duringChange || f.traceable() }) {
		return s
	}
	if !c.Offers.NodeShell {
		s.proxies = readProxyPods(ctx, c, failures)
		return s
	}
	s.nodes = slices.DeleteFunc(slices.Clone(c.Nodes), func(node cluster.Node) bool {
		running, _ := node.Machine().Running(ctx) // one that cannot be asked is not
		return !running
	})
	s.proxies = onEach(ctx, s.nodes, readProxy)
	before := onEach(ctx, s.nodes, readKernel)
	follow(ctx, s.nodes, failures)
	after := onEach(ctx, s.nodes, readKernel)
	s.odd = oddSettings(after)
	s.losses = growingLosses(before, after)
	return s
}

// onEach reads all the nodes at once, and returns their readings by name.
func onEach[Reading any](ctx context.Context, nodes []cluster.Node, read func(context.Context, cluster.Node) Reading) map[string]Reading {
	readings := make([]Reading, len(nodes))
	var reading sync.WaitGroup
	for i, node := range nodes {
		reading.Go(func() { readings[i] = read(ctx, node) })
	}
	reading.Wait()
	byName := map[string]Reading{}
	for i, node := range nodes {
		byName[node.Name] = readings[i]
	}
	return byName
}
