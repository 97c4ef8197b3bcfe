package profile

import "fmt"

// Capability is something that a scenario needs of a cluster, beyond what every cluster has.
type Capability string

// The capabilities.
const (
	// LoadBalancer is addresses for Services of that type. A run installs MetalLB if a scenario needs it.
	LoadBalancer Capability = "load-balancer"
	// ReverseProxy is HAProxy's image, in the nodes and beside them. A run provides it likewise.
	ReverseProxy Capability = "reverse-proxy"
	// SpareControlPlanes is enough control planes to lose one.
	SpareControlPlanes Capability = "spare-control-planes"
)

// Lacks says why the profile's cluster cannot have a capability, or returns "" if it can.
func (p Profile) Lacks(capability Capability) string {
	switch capability {
	case LoadBalancer, ReverseProxy:
		return ""
	case SpareControlPlanes:
		if p.Nodes.ControlPlanes > 1 {
			return ""
		}
		return fmt.Sprintf("needs %s: %s has one control plane, and ha-flannel-iptables has three", capability, p.Name)
	default:
		return fmt.Sprintf("needs %s, which no profile offers", capability)
	}
}
