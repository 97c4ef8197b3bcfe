package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
)

// Node is a node of a run's cluster.
type Node struct {
	Name string `json:"name"`
	// Reason says why the run did not probe it.
	Reason string `json:"reason,omitempty"`
}

// Coverage is what a run's verdict speaks for.
type Coverage struct {
	Played  int `json:"played"`
	Skipped int `json:"skipped"`
	// NotRun counts the scenarios that the run never came to.
	NotRun int `json:"notRun,omitempty"`
	// LeftOut counts the catalogue's scenarios that are not in the report, as the selection or the shard lacks them.
	LeftOut int   `json:"leftOut,omitempty"`
	Shard   Shard `json:"shard,omitzero"`
	// Probed are the nodes from or through which some scenario sent probes.
	Probed   []string `json:"probed"`
	Unprobed []Node   `json:"unprobed"`
	// OnlyFromPods means that no probe was sent from a node's own network.
	OnlyFromPods bool `json:"onlyFromPods,omitempty"`
}

// Covered works out the run's coverage from its scenarios.
func (r *Run) Covered() Coverage {
	c := Coverage{Shard: r.Shard(), Probed: []string{}, Unprobed: []Node{}, OnlyFromPods: r.OnlyFromPods != ""}
	c.LeftOut = max(r.catalogueSize()-len(r.Scenarios), 0)
	for _, scenario := range r.Scenarios {
		switch {
		case scenario.Verdict == check.Skipped:
			c.Skipped++
		case scenario.Unplayed():
			c.NotRun++
		default:
			c.Played++
			c.Probed = append(c.Probed, scenario.Probed...)
		}
	}
	slices.Sort(c.Probed)
	c.Probed = slices.Compact(c.Probed)
	for _, node := range r.Nodes {
		if !slices.Contains(c.Probed, node.Name) {
			node.Reason = cmp.Or(node.Reason, "no scenario used it")
			c.Unprobed = append(c.Unprobed, node)
		}
	}
	return c
}

// catalogueSize is zero if the run did not choose from the catalogue, or did not record its size.
func (r *Run) catalogueSize() int {
	if r.Setup == nil {
		return 0
	}
	return r.Setup.Catalogue
}

// String puts it on one line, which names only the first few nodes of a large cluster.
func (c Coverage) String() string {
	const mostNames = 10
	line := fmt.Sprintf("scenarios: %d played, %d skipped", c.Played, c.Skipped)
	if c.NotRun > 0 {
		line += fmt.Sprintf(", %d not run", c.NotRun)
	}
	if c.LeftOut > 0 {
		line += fmt.Sprintf(", %d left out", c.LeftOut)
	}
	if !c.Shard.IsZero() {
		line += "; only shard " + c.Shard.String()
	}
	if len(c.Probed) > 0 {
		line += "; probed " + listNames(c.Probed, mostNames)
	}
	if c.OnlyFromPods {
		line += "; only from pods, and not from the nodes' own networks"
	}
	if len(c.Unprobed) > 0 {
		line += "; not probed: " + c.listUnprobed(mostNames)
	}
	return line
}

func (c Coverage) properties() []Property {
	properties := []Property{{"scenariosPlayed", fmt.Sprint(c.Played)}, {"scenariosSkipped", fmt.Sprint(c.Skipped)}}
	if c.LeftOut > 0 {
		properties = append(properties, Property{"scenariosLeftOut", fmt.Sprint(c.LeftOut)})
	}
	if !c.Shard.IsZero() {
		properties = append(properties, Property{"shard", c.Shard.String()})
	}
	if len(c.Probed) > 0 {
		properties = append(properties, Property{"nodesProbed", strings.Join(c.Probed, ", ")})
	}
	if c.OnlyFromPods {
		properties = append(properties, Property{"onlyFromPods", "true"})
	}
	if len(c.Unprobed) > 0 {
		properties = append(properties, Property{"nodesNotProbed", c.listUnprobed(len(c.Unprobed))})
	}
	return properties
}

// listUnprobed gives each reason once, after the nodes that share it.
func (c Coverage) listUnprobed(mostNames int) string {
	byReason := map[string][]string{}
	for _, node := range c.Unprobed {
		byReason[node.Reason] = append(byReason[node.Reason], node.Name)
	}
	var groups []string
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		groups = append(groups, fmt.Sprintf("%s (%s)", listNames(byReason[reason], mostNames), reason))
	}
	return strings.Join(groups, ", ")
}

func listNames(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// probedNodes returns the nodes from or through which a history's probes were sent.
func probedNodes(h *history.History) []string {
	nodes := map[string]bool{}
	for _, stream := range h.Streams {
		if len(stream.Samples)+len(stream.Stretches) > 0 {
			nodes[stream.Client.Node] = true
			nodes[stream.Target.Ingress(stream.Client)] = true
		}
	}
	delete(nodes, "") // the outside host is on no node
	return slices.Sorted(maps.Keys(nodes))
}
