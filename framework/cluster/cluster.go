// Package cluster is the handle on a running cluster: its API, its nodes, and the host that stands outside it.
package cluster

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

// Cluster describes a running cluster. But for its machines it is plain data, so that one process can boot it and
// others use it.
type Cluster struct {
	// Name tells it, and all that runs make in it, from others.
	Name       string `json:"name"`
	Kubernetes string `json:"kubernetes"`
	Kubeconfig string `json:"kubeconfig"`
	// Context names it in Kubeconfig, unless it is the current one.
	Context    string          `json:"context,omitempty"`
	Profile    profile.Profile `json:"profile"`
	Offers     Offers          `json:"offers"`
	AgentImage string          `json:"agentImage"`
	// KubeProxyVersion is set if the profile's own kube-proxy reports a release.
	KubeProxyVersion string `json:"kubeProxyVersion,omitempty"`
	// HAProxyImage is set if a scenario of this run needs it.
	HAProxyImage string `json:"haproxyImage"`
	// ClientNamespace holds the resident clients.
	ClientNamespace string `json:"clientNamespace"`
	// WithoutNodeClients says why there are none in the nodes' own networks, if there are none. Those in pods stand in.
	WithoutNodeClients string `json:"withoutNodeClients,omitempty"`
	// PodSecurity is the level for scenarios' namespaces, if not the cluster's default.
	PodSecurity string `json:"podSecurity,omitempty"`
	// IPv6First makes that the main family of a dual-stack cluster.
	IPv6First bool `json:"ipv6First,omitempty"`
	DNS       DNS  `json:"dns,omitzero"`

	// Nodes are those that have clients.
	Nodes []Node `json:"nodes"`
	// Unprobed are the other nodes. A verdict says nothing of them.
	Unprobed []UnprobedNode `json:"unprobed,omitempty"`
	// MostBackendNodes, if it is set, bounds how many nodes get backends.
	MostBackendNodes int `json:"mostBackendNodes,omitempty"`
	// KnownDNSReplicas is how many replicas its DNS should have, or zero if that is not known.
	KnownDNSReplicas int `json:"knownDNSReplicas,omitempty"`
	// APIEndpoint is where nodes reach the API, by a way that does not pass the proxy under test.
	APIEndpoint netip.AddrPort `json:"apiEndpoint"`

	// Outside, the spare addresses and Balancers are set where the cluster offers an outside host.
	Outside   Host           `json:"outside"`
	Spare     SpareAddresses `json:"spare"`
	SpareIPv6 SpareAddresses `json:"spareIPv6,omitzero"`
	Balancers Balancers      `json:"-"`

	// connect is set at the first call of API, and gives what that found.
	connect func() (*API, error)
}

// Node is a Kubernetes node.
type Node struct {
	Host

	ControlPlane bool `json:"controlPlane"`
	// Tainted is set for a node that takes no ordinary pods. It has clients, but no backends.
	Tainted bool   `json:"tainted,omitempty"`
	Zone    string `json:"zone,omitempty"`
	// Family is the cluster's main one. Left out, it is IPv4.
	Family model.Family `json:"family,omitempty"`
	// Steered has an address of the outside host in each family. What that sends from one to a balanced or routed
	// address goes to this node.
	Steered []netip.Addr `json:"steered"`
	// ProxyProcess is the name of its service proxy's process, if that is known.
	ProxyProcess string `json:"proxyProcess"`
}

// UnprobedNode is a node of the cluster on which a run has no clients.
type UnprobedNode struct {
	Name string `json:"name"`
	// Reason is a few words that can follow the name in brackets, such as "not ready".
	Reason string `json:"reason"`
}

// SpareAddresses are on the nodes' network, and belong to no node.
type SpareAddresses struct {
	// Balanced are for Services of type LoadBalancer.
	Balanced netip.Prefix `json:"balanced"`
	// Routed is one that is steered to the nodes although none announces it, and Unrouted one that is not.
	Routed   netip.Addr `json:"routed"`
	Unrouted netip.Addr `json:"unrouted"`
	// Servers are the outside host's, for backends that are no pods.
	Servers []netip.Addr `json:"servers"`
}

// NodeNames returns the names of its nodes.
func (c *Cluster) NodeNames() []string { return names(c.Nodes) }

func names(nodes []Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	return names
}

// Families returns the cluster's IP families, the main one first.
func (c *Cluster) Families() []model.Family {
	families := c.Profile.Families()
	if c.IPv6First {
		slices.Reverse(families)
	}
	return families
}

// MainFamily returns the first of them.
func (c *Cluster) MainFamily() model.Family { return c.Families()[0] }

// SpareIn returns the spare addresses of a family.
func (c *Cluster) SpareIn(family model.Family) SpareAddresses {
	if family == model.IPv6 {
		return c.SpareIPv6
	}
	return c.Spare
}

// Node returns the node with a name.
func (c *Cluster) Node(name string) (Node, error) {
	i := slices.IndexFunc(c.Nodes, func(node Node) bool { return node.Name == name })
	if i < 0 {
		return Node{}, fmt.Errorf("the cluster has no node %q", name)
	}
	return c.Nodes[i], nil
}

// Host returns the node, or the outside host, with a name.
func (c *Cluster) Host(name string) (Host, error) {
	if c.Offers.OutsideHost && name == c.Outside.Name {
		return c.Outside, nil
	}
	node, err := c.Node(name)
	return node.Host, err
}

// NodeAt returns the node whose main address it is, or "".
func (c *Cluster) NodeAt(address netip.Addr) string {
	for _, node := range c.Nodes {
		if node.AddressIn(model.FamilyOf(address)) == address {
			return node.Name
		}
	}
	return ""
}
