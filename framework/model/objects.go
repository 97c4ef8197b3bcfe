// Package model says what may answer a request, and from which address it must seem to come.
//
// It is written from the Kubernetes documentation (Service; Virtual IPs and Service Proxies; Using Source IP; DNS for
// Services and Pods), never from what a proxy happens to do. It works from pods and not from EndpointSlices, because
// the controller that writes those is under test too. Only slices that a user has written are taken at their word.
package model

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"time"
)

// State is the part of a cluster that decides where one namespace's traffic goes.
type State struct {
	Namespace string    `json:"namespace"`
	Nodes     []Node    `json:"nodes"`
	Services  []Service `json:"services"`
	Pods      Pods      `json:"pods"`
	Domain    Domain    `json:"domain,omitempty"`
	// FailingProxy names a node whose proxy cannot write its rules.
	FailingProxy string `json:"failingProxy,omitempty"`
	// Policies are the NetworkPolicies, where the cluster enforces them.
	Policies []Policy `json:"policies,omitempty"`
	// FollowsPreferences means that the proxy is known to act on trafficDistribution, which Kubernetes lets it ignore.
	FollowsPreferences bool `json:"followsPreferences,omitempty"`
	// MayMasquerade means that the cluster may be set up to hide any client's address.
	MayMasquerade bool `json:"mayMasquerade,omitempty"`
}

// Node is a machine of the cluster.
type Node struct {
	Name string `json:"name"`
	// Addresses are those of all its interfaces: traffic that it masquerades may carry any of them.
	Addresses []netip.Addr `json:"addresses"`
	Zone      string       `json:"zone,omitempty"`
	// MoreAddresses means that it may have others, which could not be read.
	MoreAddresses bool `json:"moreAddresses,omitempty"`
}

// Pod is a possible backend. A name may be used again, but a UID is not. A server outside the cluster is one without a node.
type Pod struct {
	Name        string            `json:"name"`
	UID         string            `json:"uid"`
	Node        string            `json:"node,omitempty"`
	Address     netip.Addr        `json:"address,omitzero"`
	IPv6        netip.Addr        `json:"ipv6,omitzero"`
	Labels      map[string]string `json:"labels,omitempty"`
	Hostname    string            `json:"hostname,omitempty"`
	Subdomain   string            `json:"subdomain,omitempty"`
	Ready       bool              `json:"ready,omitempty"`
	Terminating bool              `json:"terminating,omitempty"`
	Restarts    int               `json:"restarts,omitempty"`
	// Namespace is set only if it is not the state's own.
	Namespace string `json:"namespace,omitempty"`
	// Sockets are where it listens. A pod that names none is taken to listen everywhere.
	Sockets []Socket `json:"sockets,omitempty"`
	// HostNetwork means that its addresses are a host's, and not of the pod network.
	HostNetwork bool `json:"hostNetwork,omitempty"`
	// Ended means that its containers have stopped for good. It then has no address, although the API shows its last.
	Ended bool `json:"ended,omitempty"`
}

// Socket is a port of a pod, or of an EndpointSlice.
type Socket struct {
	Name      string   `json:"name,omitempty"`
	Transport Protocol `json:"transport"`
	Port      uint16   `json:"port"`
	// HostPort, if it is set, leads here from the address of the pod's node.
	HostPort uint16 `json:"hostPort,omitempty"`
}

func (p Pod) listens(transport Protocol, port uint16) bool {
	return len(p.Sockets) == 0 || slices.ContainsFunc(p.Sockets, func(s Socket) bool { return s.Transport == transport && s.Port == port })
}

// Unchanged reports whether a later form is of the same pod, and is an endpoint of the same Services in the same way.
func (p Pod) Unchanged(later Pod) bool {
	return p.UID == later.UID && p.Ready == later.Ready && p.Terminating == later.Terminating && maps.Equal(p.Labels, later.Labels)
}

func (p Pod) String() string { return fmt.Sprintf("%s (%s)", p.Name, cmp.Or(p.Node, string(Outside))) }

// Pods is a set of pods.
type Pods []Pod

// Where returns the pods that satisfy keep.
func (p Pods) Where(keep func(Pod) bool) Pods { return where(p, keep) }

// On returns the pods on some nodes.
func (p Pods) On(nodes ...string) Pods {
	return p.Where(func(pod Pod) bool { return slices.Contains(nodes, pod.Node) })
}

// NotOn returns the pods on every other node.
func (p Pods) NotOn(node string) Pods { return p.Where(func(pod Pod) bool { return pod.Node != node }) }

// Without returns the pods that are not among others.
func (p Pods) Without(others ...Pod) Pods {
	return p.Where(func(pod Pod) bool { return !Pods(others).Has(pod.UID) })
}

// Names returns the pods' names.
func (p Pods) Names() []string {
	names := make([]string, len(p))
	for i, pod := range p {
		names[i] = pod.Name
	}
	return names
}

// Has reports whether the set holds the pod with a UID.
func (p Pods) Has(uid string) bool {
	return slices.ContainsFunc(p, func(pod Pod) bool { return pod.UID == uid })
}

// Service is what routing depends on in a Kubernetes Service.
type Service struct {
	Name            string            `json:"name"`
	Selector        map[string]string `json:"selector,omitempty"`
	Ports           []Port            `json:"ports,omitempty"`
	Headless        bool              `json:"headless,omitempty"`
	ClusterIP       netip.Addr        `json:"clusterIP,omitzero"`
	InternalLocal   bool              `json:"internalLocal,omitempty"`
	ExternalLocal   bool              `json:"externalLocal,omitempty"`
	ClientAffinity  bool              `json:"clientAffinity,omitempty"`
	PublishNotReady bool              `json:"publishNotReady,omitempty"`
	// AffinityTimeout is how long an idle client keeps its backend.
	AffinityTimeout time.Duration `json:"affinityTimeout,omitempty"`
	// BalancerIP is announced on the nodes' network. ExternalIPs are not: something else must bring traffic to a node.
	BalancerIP      netip.Addr   `json:"balancerIP,omitzero"`
	ExternalIPs     []netip.Addr `json:"externalIPs,omitempty"`
	HealthCheckPort uint16       `json:"healthCheckPort,omitempty"`
	// DualStack means that it serves IPv6 as well, at these addresses and at those of ExternalIPs.
	DualStack    bool       `json:"dualStack,omitempty"`
	ClusterIPv6  netip.Addr `json:"clusterIPv6,omitzero"`
	BalancerIPv6 netip.Addr `json:"balancerIPv6,omitzero"`
	// IPv6Only, beside DualStack, means that it does not serve IPv4.
	IPv6Only bool `json:"ipv6Only,omitempty"`
	// Namespace is set only if it is not the state's own.
	Namespace string `json:"namespace,omitempty"`
	// Written are the endpoints of the slices that a user wrote for it. They count beside the pods that it selects.
	Written []Endpoint `json:"written,omitempty"`
	// SourceRanges, if there are any, hold all the clients that may use its balancer's address.
	SourceRanges []netip.Prefix `json:"sourceRanges,omitempty"`
	// Uneven means that it may prefer some backends, so that none is owed a share.
	Uneven bool `json:"uneven,omitempty"`
	// Prefers says which backends those are, where trafficDistribution does.
	Prefers Preference `json:"prefers,omitempty"`
	// Alias is the name for which an ExternalName Service stands.
	Alias string `json:"alias,omitempty"`
	// Delegated means that its label hands it to another proxy than the cluster's own.
	Delegated bool `json:"delegated,omitempty"`
	// Opaque says what about it is beyond the model, if anything is.
	Opaque string `json:"opaque,omitempty"`
}

// Key returns what targets and slices call the Service.
func (s Service) Key() string {
	if s.Namespace == "" {
		return s.Name
	}
	return s.Name + "." + s.Namespace
}

// Port is one port of a Service.
type Port struct {
	Name       string   `json:"name"`
	Transport  Protocol `json:"transport"` // TCP, UDP or SCTP
	Port       uint16   `json:"port"`
	TargetPort uint16   `json:"targetPort"`
	NodePort   uint16   `json:"nodePort,omitempty"`
	// TargetName is set in place of TargetPort where each pod says which number it stands for.
	TargetName string `json:"targetName,omitempty"`
}

// Selects reports whether the Service's selector matches a pod. A Service without a selector matches none.
func (s Service) Selects(pod Pod) bool {
	return len(s.Selector) > 0 && pod.Namespace == s.Namespace && pod.matches(s.Selector)
}

func (p Pod) matches(selector map[string]string) bool {
	for key, value := range selector {
		if got, labelled := p.Labels[key]; !labelled || got != value {
			return false
		}
	}
	return true
}

// Service returns the Service with the given key, and whether there is one.
func (s State) Service(key string) (Service, bool) {
	return find(s.Services, func(service Service) bool { return service.Key() == key })
}

// addressesOf returns a node's addresses, or every node's if it is not known which.
func (s State) addressesOf(name string) []netip.Addr {
	var addresses []netip.Addr
	for _, node := range s.Nodes {
		if node.Name == name || name == "" {
			addresses = append(addresses, node.Addresses...)
		}
	}
	return addresses
}

func find[T any](items []T, match func(T) bool) (T, bool) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i], true
	}
	var none T
	return none, false
}
