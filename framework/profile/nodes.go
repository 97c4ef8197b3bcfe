package profile

import (
	"slices"
	"strconv"
)

const allNodes = "all"

// ControlPlaneNames returns the names of the control-plane nodes.
func (n Nodes) ControlPlaneNames() []string { return numbered("control-plane", n.ControlPlanes) }

// WorkerNames returns the names of the workers: worker, worker2 and so on.
func (n Nodes) WorkerNames() []string { return numbered("worker", n.Workers) }

// Names returns every node's name, control planes first.
func (n Nodes) Names() []string { return append(n.ControlPlaneNames(), n.WorkerNames()...) }

// AppliesTo reports whether the script runs in the named node.
func (s NodeSetup) AppliesTo(node string) bool {
	return slices.Contains(s.Nodes, node) || slices.Contains(s.Nodes, allNodes)
}

// numbered names nodes as kind names their containers.
func numbered(role string, count int) []string {
	names := []string{role}
	for i := 2; i <= count; i++ {
		names = append(names, role+strconv.Itoa(i))
	}
	return names
}
