package cluster

import "slices"

// BackendNodes returns the nodes that may run a scenario's backends: those that take ordinary pods. Where only some of
// them may, those are picked at even steps, as a pool's nodes have like names.
func (c *Cluster) BackendNodes() []Node {
	open := slices.DeleteFunc(slices.Clone(c.Nodes), func(node Node) bool { return node.Tainted })
	if c.MostBackendNodes == 0 || len(open) <= c.MostBackendNodes {
		return open
	}
	picked := make([]Node, c.MostBackendNodes)
	for i := range picked {
		picked[i] = open[i*len(open)/c.MostBackendNodes]
	}
	return picked
}

// BackendNodeNames returns the names of the nodes that may run backends.
func (c *Cluster) BackendNodeNames() []string { return names(c.BackendNodes()) }

// Workers returns the nodes that may run backends and are not control planes.
func (c *Cluster) Workers() []Node {
	return slices.DeleteFunc(c.BackendNodes(), func(node Node) bool { return node.ControlPlane })
}
