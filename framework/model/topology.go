package model

// Preference is a value of trafficDistribution.
type Preference string

// The preferences. Each falls back on the next, and the last on all backends.
const (
	SameNode Preference = "same node"
	SameZone Preference = "same zone"
)

// preferred returns the usable endpoints to which a node's proxy must keep. Only ready ones are ever preferred.
func (s State) preferred(preference Preference, usable []endpoint, node string) []endpoint {
	ready := where(usable, func(e endpoint) bool { return e.ready })
	if own := onNode(ready, node); preference == SameNode && len(own) > 0 {
		return own
	}
	zone := s.zoneOf(node)
	if near := where(ready, func(e endpoint) bool { return s.zoneOf(e.node) == zone }); zone != "" && len(near) > 0 {
		return near
	}
	return usable
}

func (s State) zoneOf(name string) string {
	node, _ := find(s.Nodes, func(node Node) bool { return node.Name == name })
	return node.Zone
}
