package cluster

import (
	"github.com/netdrill/netdrill/framework/profile"
)

// Offers says what may be done with a cluster. Code asks for the one thing that it needs, and never where the cluster
// came from. The zero value offers nothing, which is right for a cluster that others use.
type Offers struct {
	// NodeShell means that each node has a Machine.
	NodeShell bool `json:"nodeShell,omitempty"`
	// OutsideHost means that a client stands on the nodes' network.
	OutsideHost bool `json:"outsideHost,omitempty"`
	// NodePorts and LoadBalancers mean that Services may be of those types.
	NodePorts     bool `json:"nodePorts,omitempty"`
	LoadBalancers bool `json:"loadBalancers,omitempty"`
	// SharedClock means that the nodes keep this machine's time.
	SharedClock bool `json:"sharedClock,omitempty"`
	// SharedProcessors means that the nodes run on this machine's processors, so that its load is theirs.
	SharedProcessors bool `json:"sharedProcessors,omitempty"`
	// SCTP means that the nodes' kernel has that protocol loaded.
	SCTP bool `json:"sctp,omitempty"`
	// Dedicated means that nobody else uses the cluster, so that it may be broken, and all of it may go in a report.
	Dedicated bool `json:"dedicated,omitempty"`
}

// Allow reports whether a scenario may be given a capability, if the cluster's profile has it too.
func (o Offers) Allow(capability profile.Capability) bool {
	switch capability {
	case profile.OutsideHost:
		return o.OutsideHost
	case profile.NodePorts:
		return o.NodePorts
	case profile.LoadBalancer:
		return o.LoadBalancers
	case profile.NodeShell:
		return o.NodeShell
	default: // each of the others is installed in the cluster, or is there to be broken
		return o.Dedicated && o.NodeShell && o.OutsideHost
	}
}
