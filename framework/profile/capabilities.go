package profile

import (
	"cmp"
	"fmt"
)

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
	// NetworkPolicies is a CNI that enforces them.
	NetworkPolicies Capability = "network-policies"
	// SameZone is nodes in several zones, and a proxy that prefers its own where a Service asks. SameNode is the like for nodes.
	SameZone Capability = "same-zone"
	SameNode Capability = "same-node"
	// HostPorts is a CNI that opens a pod's hostPort.
	HostPorts Capability = "host-ports"
	// SCTP is that protocol, in the kernel and in the CNI.
	SCTP Capability = "sctp"
	// NodePorts is leave to give a Service those.
	NodePorts Capability = "node-ports"
	// OutsideHost is a client outside the cluster, and leave to open any port on the nodes.
	OutsideHost Capability = "outside-host"
	// NodeShell is a root shell on each node. Every cluster that netdrill boots has these three.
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
	case LoadBalancer, ReverseProxy, NodePorts, OutsideHost, NodeShell:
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
	case NetworkPolicies:
		enforced := p.CNI.EnforcesPolicies || builtInCNIs[p.CNI.Name].enforcesPolicies
		return unless(enforced, "has a CNI that is not known to enforce them; if it does, set cni.enforcesPolicies")
	case SameZone:
		return cmp.Or(
			unless(p.hasSeveralZones(), "has one zone"),
			unless(!p.Before(sameZoneSince), "has a Kubernetes from before "+sameZoneSince),
			unless(p.followsTopology(), ignoresTopology))
	case SameNode:
		return cmp.Or(
			unless(!p.Before(sameNodeSince), "has a Kubernetes from before "+sameNodeSince),
			unless(p.followsTopology(), ignoresTopology))
	case HostPorts:
		return unless(!p.CNI.shippedCilium() || !p.HasKubeProxy(), "has Cilium beside kube-proxy, where it opens none")
	case SCTP:
		return unless(!p.CNI.shippedCilium() || p.CNI.enables("sctp"), "has Cilium without sctp.enabled in cni.values")
	default:
		return fmt.Sprintf("needs %s, which no profile offers", capability)
	}
}

// The first releases that have these values of trafficDistribution without a feature gate being set.
const (
	sameZoneSince = "1.31"
	sameNodeSince = "1.34"
)

const ignoresTopology = "has a CNI that routes Services, and is not known to act on trafficDistribution; if it does, set cni.followsTopology"

func (p Profile) followsTopology() bool {
	return p.HasKubeProxy() && !p.PodsBypassKubeProxy || p.CNI.FollowsTopology || p.CNI.shippedCilium()
}
