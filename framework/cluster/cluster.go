// Package cluster is the handle on a running cluster: its API, its nodes, and the host that stands outside it.
package cluster

import (
	"fmt"
	"net/netip"
	"slices"
	"sync"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/e2e-framework/klient"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

// Cluster describes a running cluster. It is plain data, so that one process can boot it and others use it.
type Cluster struct {
	// Name is kind's name for the cluster, and the name of its network in the engine.
	Name       string          `json:"name"`
	Kubernetes string          `json:"kubernetes"`
	Kubeconfig string          `json:"kubeconfig"`
	Profile    profile.Profile `json:"profile"`
	AgentImage string          `json:"agentImage"`
	Nodes      []Node          `json:"nodes"`
	Outside    Host            `json:"outside"`
	Spare      SpareAddresses  `json:"spare"`
	SpareIPv6  SpareAddresses  `json:"spareIPv6,omitzero"`
	// APIEndpoint is where nodes reach the API, by a way that does not pass the proxy under test.
	APIEndpoint netip.AddrPort `json:"apiEndpoint"`
	// HAProxyImage is set if a scenario of this run needs it.
	HAProxyImage string `json:"haproxyImage"`
	// Context is set for an existing cluster, and names it in Kubeconfig. Nodes are then only those that have clients.
	Context string `json:"context,omitempty"`
	// Unprobed are the cluster's other nodes, on which the run has no clients. A verdict says nothing of them.
	Unprobed []UnprobedNode `json:"unprobed,omitempty"`

	once sync.Once
	api  *API
	err  error
}

// Node is a Kubernetes node.
type Node struct {
	Host

	ControlPlane bool `json:"controlPlane"`
	// Tainted is set for a node of an existing cluster that takes no ordinary pods. It has clients, but no backends.
	Tainted bool `json:"tainted,omitempty"`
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

// SpareAddresses are on the nodes' network, and belong to no host.
type SpareAddresses struct {
	// Balanced are for Services of type LoadBalancer.
	Balanced netip.Prefix `json:"balanced"`
	// Routed is one that is steered to the nodes although none announces it, and Unrouted one that is not.
	Routed   netip.Addr `json:"routed"`
	Unrouted netip.Addr `json:"unrouted"`
}

// Existing reports whether it is a user's own cluster. That has no outside host, no seal and no shell on its nodes,
// and its clocks may disagree.
func (c *Cluster) Existing() bool { return c.Context != "" }

// ClientNamespace returns the namespace of the resident clients. Runs may share an existing cluster, so each has its own.
func (c *Cluster) ClientNamespace() string {
	if c.Existing() {
		return c.Name
	}
	return clients.Namespace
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

// Families returns the cluster's IP families.
func (c *Cluster) Families() []model.Family {
	if c.Profile.DualStack() {
		return []model.Family{model.IPv4, model.IPv6}
	}
	return []model.Family{model.IPv4}
}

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

// NodeAt returns the node whose main address it is, or "".
func (c *Cluster) NodeAt(address netip.Addr) string {
	for _, node := range c.Nodes {
		if node.AddressIn(model.FamilyOf(address)) == address {
			return node.Name
		}
	}
	return ""
}

// API is a client of the cluster's API server: typed, and through e2e-framework for objects of any kind.
type API struct {
	kubernetes.Interface
	klient.Client
}

// API returns the cluster's API client.
func (c *Cluster) API() (*API, error) {
	c.once.Do(func() { c.api, c.err = connect(c.Kubeconfig, c.Context) })
	return c.api, c.err
}

func connect(kubeconfig, context string) (*API, error) {
	// Not client-go's deferred loading, which falls back on the cluster that this process may be running in.
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}).Load()
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, context, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.QPS = -1                           // client-side throttling would be measured as the cluster's delay
	config.WarningHandler = rest.NoWarnings{} // of what scenarios and scripts do on purpose
	typed, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	generic, err := klient.New(config)
	if err != nil {
		return nil, err
	}
	return &API{typed, generic}, nil
}
