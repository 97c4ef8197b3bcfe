package scale

import (
	"cmp"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
)

// change is one move of a canary, and when each node followed it. One that lacks a time had not by watched.
type change struct {
	cause   history.Moment
	reached map[string]time.Time
	watched time.Time
}

// latency is, for a node that never followed, the least that it can have been.
func (c change) latency(node string) time.Duration {
	return max(cmp.Or(c.reached[node], c.watched).Sub(c.cause.At), 0)
}

type changes []change

// latencies returns those of some nodes, in order.
func (cs changes) latencies(nodes ...string) (all []time.Duration) {
	for _, c := range cs {
		for _, node := range nodes {
			all = append(all, c.latency(node))
		}
	}
	slices.Sort(all)
	return all
}

// late counts the changes that some node did not follow in time.
func (cs changes) late(nodes []string, deadline history.Deadline) (count int) {
	for _, c := range cs {
		if slices.ContainsFunc(nodes, func(node string) bool { return c.latency(node) > deadline.Limit }) {
			count++
		}
	}
	return count
}

// claim claims of each node that its slowest change was in time.
func (cs changes) claim(d *drill.Drill, deadline history.Deadline) {
	for _, node := range d.Cluster.NodeNames() {
		slowest := slices.MaxFunc(cs, func(a, b change) int { return cmp.Compare(a.latency(node), b.latency(node)) })
		claim := history.Claim{
			Kind: history.HappensWithin, Name: "the slowest change reaches " + node, Cause: slowest.cause, Deadline: deadline, Made: slowest.watched,
		}
		if !slowest.reached[node].IsZero() {
			claim.Reached = slowest.cause.At.Add(slowest.latency(node))
		}
		d.Recorder.AddClaim(claim)
	}
}
