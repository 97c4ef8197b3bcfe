package fault

import (
	"maps"
	"slices"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

// Declaration is all that a script must know of a fault. Each stands beside its fault's code.
type Declaration struct {
	// Name is what scripts and known deviations call the fault.
	Name string
	// Needs is what a cluster must have for the fault to be injected.
	Needs profile.Capability
	Reach Reach
	// Recovery chooses the deadline for traffic to be right once the fault is healed.
	Recovery func(profile.Deadlines) history.Deadline

	// OnNode makes a fault that is aimed at a node. Just one of it and the next two is set.
	OnNode func(node string) Fault
	// OfRemovedPod makes a fault that is aimed at a pod that has been deleted. Such a fault must be Momentary.
	OfRemovedPod func(model.Pod) Fault
	// OfCluster makes a fault that is aimed at nothing smaller.
	OfCluster func() Fault

	// NeedsLostNode is set for a fault that can only follow one that reaches ItsNode. No other may follow such a fault.
	NeedsLostNode bool
	// RestartsPods is set if healing restarts the containers of the node's pods.
	RestartsPods bool
}

// Reach is how much traffic a fault leaves unjudged for as long as it is held.
type Reach int

// The reaches, from the least to the greatest.
const (
	// Momentary faults mend themselves, and are never held.
	Momentary Reach = iota
	// Controllers leaves out each Service whose endpoints the controller manager would have had to change.
	Controllers
	// ItsProxy leaves out what the node's proxy routes.
	ItsProxy
	// ItsPods leaves out what the node's proxy routes, and every Service with a backend on the node, as the backend's
	// readiness cannot be predicted.
	ItsPods
	// ItsNode loses the node. The Services that select its pods must drop them.
	ItsNode
)

func programmingDeadline(d profile.Deadlines) history.Deadline { return d.Programming }

func reconnectDeadline(d profile.Deadlines) history.Deadline { return d.Reconnect }

func repairDeadline(d profile.Deadlines) history.Deadline { return d.Repair }

var declarations = map[string]Declaration{}

// declare makes a fault available to scripts. Call it from init.
func declare(d Declaration) {
	if _, taken := declarations[d.Name]; taken {
		panic("two faults are declared as " + d.Name)
	}
	declarations[d.Name] = d
}

// Names returns the names of all the declared faults, sorted.
func Names() []string { return slices.Sorted(maps.Keys(declarations)) }

// Lookup returns the declaration that has a name.
func Lookup(name string) (Declaration, bool) {
	d, found := declarations[name]
	return d, found
}
