package profile

import "fmt"

// Capability is something that a scenario needs of a cluster, beyond what every cluster has.
type Capability string

// The capabilities.
const (
	// LoadBalancer is addresses for Services of that type. A run installs MetalLB if a scenario needs it.
	LoadBalancer Capability = "load-balancer"
	// ReverseProxy is HAProxy's image, in the nodes and beside them. A run provides it if a scenario needs it.
	ReverseProxy Capability = "reverse-proxy"
	// SpareControlPlanes is enough control planes to lose one.
	SpareControlPlanes Capability = "spare-control-planes"
	// ProxyProcess is a service proxy on each node that can be frozen, cut off and restarted.
	ProxyProcess Capability = "proxy-process"
	// ProxyHealthz is that proxy's /healthz, where a balancer would look for it.
	ProxyHealthz Capability = "proxy-healthz"
	// KubeProxy is kube-proxy itself: its rules, its metrics and its DaemonSet.
	KubeProxy Capability = "kube-proxy"
	// AddressReuse is pod addresses from the host-local plugin, which can be told which one to hand out next.
	AddressReuse Capability = "address-reuse"
	// OutsideHost is a client outside the cluster, and leave to open ports on the nodes.
	OutsideHost Capability = "outside-host"
	// NodeShell is a root shell on each node. Every cluster that netdrill boots has both of these.
	NodeShell Capability = "node-shell"
)

// Lacks says why the profile's cluster cannot have a capability, or returns "" if it can.
func (p Profile) Lacks(capability Capability) string {
	unless := func(present bool, why string) string {
		if present {
			return ""
		}
		return fmt.Sprintf("needs %s: %s %s", capability, p.Name, why)
	}
	switch capability {
	case LoadBalancer, ReverseProxy, OutsideHost, NodeShell:
		return ""
	case SpareControlPlanes:
		return unless(p.Nodes.ControlPlanes > 1, "has one control plane, and ha-flannel-iptables has three")
	case ProxyProcess:
		return unless(p.Proxy().Process != "", "has no kube-proxy, and names no serviceProxy")
	case ProxyHealthz:
		return unless(p.Proxy().Healthz, "has no kube-proxy, and does not set serviceProxy.healthz")
	case KubeProxy:
		if p.ServiceProxy.Process == "kube-proxy" {
			return unless(p.HasKubeProxy(), "does not say its mode: set proxyMode, and kubeProxy.daemonSet in place of serviceProxy")
		}
		return unless(p.HasKubeProxy(), "runs without it")
	case AddressReuse:
		return unless(!p.CNI.OwnIPAM && !builtInCNIs[p.CNI.Name].ownIPAM, "has a CNI that hands out addresses itself")
	default:
		return fmt.Sprintf("needs %s, which no profile offers", capability)
	}
}
