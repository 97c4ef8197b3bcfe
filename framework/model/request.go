package model

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"
)

// Vantage is where a client stands.
type Vantage string

// The vantages.
const (
	InPod   Vantage = "pod"     // a pod with an address of its own
	OnNode  Vantage = "node"    // a node's own network
	Outside Vantage = "outside" // a host on the nodes' network that is no part of the cluster
)

// Client is the sender of a request.
type Client struct {
	Vantage Vantage    `json:"vantage"`
	Node    string     `json:"node,omitempty"`
	Address netip.Addr `json:"address"`
	// Pod names a client that is also a backend.
	Pod string `json:"pod,omitempty"`
}

func (c Client) String() string {
	switch c.Vantage {
	case InPod:
		return cmp.Or(c.Pod, "pod") + " on " + c.Node
	case OnNode:
		return "node " + c.Node
	default:
		return "outside " + c.Address.String()
	}
}

// Protocol is how a request is made.
type Protocol string

// The protocols that the agent speaks.
const (
	HTTP Protocol = "HTTP"
	TCP  Protocol = "TCP"
	UDP  Protocol = "UDP"
)

// Transport returns the protocol as a Service port names it.
func (p Protocol) Transport() Protocol {
	if p == HTTP {
		return TCP
	}
	return p
}

// Route is the kind of address that a request is sent to.
type Route string

// The routes.
const (
	ByClusterIP Route = "cluster IP"
	ByNodePort  Route = "node port"
	ByPodIP     Route = "pod IP"
	ByName      Route = "name"
)

// Target is where a request is sent.
type Target struct {
	Route    Route    `json:"route"`
	Service  string   `json:"service,omitempty"`
	Protocol Protocol `json:"protocol,omitempty"` // empty for a look-up and no more
	// Address is zero for ByName, where the look-up supplies it.
	Address netip.Addr `json:"address,omitzero"`
	Port    uint16     `json:"port,omitempty"`
	// Node is the node at which a node port is asked.
	Node   string `json:"node,omitempty"`
	Lookup Lookup `json:"lookup,omitzero"`
}

// Lookup is a DNS query.
type Lookup struct {
	Name      string         `json:"name"`
	Type      RecordType     `json:"type,omitempty"`
	Server    netip.AddrPort `json:"server"`
	Transport Protocol       `json:"transport"`
}

// RecordType is what a look-up asks for.
type RecordType string

// The record types. The zero value is A.
const (
	A    RecordType = ""
	AAAA RecordType = "AAAA"
	SRV  RecordType = "SRV"
)

// AddrPort returns the address and port that requests go to.
func (t Target) AddrPort() netip.AddrPort { return netip.AddrPortFrom(t.Address, t.Port) }

func (t Target) String() string {
	switch {
	case t.Route == ByName:
		query := strings.TrimSpace(string(t.Lookup.Type) + " " + shortName(t.Lookup.Name))
		return fmt.Sprintf("%s @%s/%s", query, t.Lookup.Server.Addr(), t.Lookup.Transport)
	case t.Node != "":
		return fmt.Sprintf("%s/%s (%s)", t.AddrPort(), t.Protocol, t.Node)
	default:
		return fmt.Sprintf("%s/%s", t.AddrPort(), t.Protocol)
	}
}

// Ingress returns the node whose proxy picks the backend for a client's requests to the target.
func (t Target) Ingress(client Client) string {
	if t.Node != "" {
		return t.Node
	}
	return client.Node
}
