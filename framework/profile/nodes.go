package profile

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

const allNodes = "all"

// ControlPlaneNames returns the names of the control-plane nodes.
func (n Nodes) ControlPlaneNames() []string { return numbered("control-plane", n.ControlPlanes) }

// WorkerNames returns the names of the workers: worker, worker2 and so on.
func (n Nodes) WorkerNames() []string { return numbered("worker", n.Workers) }

// Names returns every node's name, control planes first.
func (n Nodes) Names() []string { return append(n.ControlPlaneNames(), n.WorkerNames()...) }

// ZoneOf returns a node's zone: the one that a kind config labels it with, or else its turn among the profile's.
func (p Profile) ZoneOf(node string) string {
	zones := p.Nodes.Zones
	if len(zones) == 0 {
		zones = []string{"zone-a", "zone-b"}
	}
	turn := max(0, slices.Index(p.Nodes.Names(), node))
	return cmp.Or(p.Kind.Nodes[node].Labels[corev1.LabelTopologyZone], zones[turn%len(zones)])
}

func (p Profile) hasSeveralZones() bool {
	names := p.Nodes.Names()
	return slices.ContainsFunc(names, func(node string) bool { return p.ZoneOf(node) != p.ZoneOf(names[0]) })
}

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
