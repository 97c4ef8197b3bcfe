package cluster

import (
	"math/rand/v2"
	"slices"
)

// Sample returns the cluster as a scenario sees it that is to probe from only some of its nodes: those with backends, and
// others at random up to a number. A cluster that has no more is returned as it is.
func (c *Cluster) Sample(most int, random *rand.Rand) *Cluster {
	if len(c.Nodes) <= most {
		return c
	}
	chosen := map[string]bool{}
	backendNodes := c.BackendNodeNames()
	for _, name := range backendNodes {
		chosen[name] = true
	}
	for _, i := range random.Perm(len(c.Nodes)) {
		if len(chosen) < most {
			chosen[c.Nodes[i].Name] = true
		}
	}
	sample := *c
	sample.Nodes = nil
	sample.Unprobed = slices.Clone(c.Unprobed)
	for _, node := range c.Nodes {
		if chosen[node.Name] {
			node.Tainted = !slices.Contains(backendNodes, node.Name) // so that backends go only where the run has said
			sample.Nodes = append(sample.Nodes, node)
		} else {
			sample.Unprobed = append(sample.Unprobed, UnprobedNode{Name: node.Name, Reason: "not in this scenario's sample"})
		}
	}
	return &sample
}
