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
	// Gateway is the node through which an outside client's routes send what is for an external address.
	Gateway string `json:"gateway,omitempty"`
}

func (c Client) String() string {
	switch c.Vantage {
	case InPod:
		return cmp.Or(c.Pod, "pod") + " on " + c.Node
	case OnNode:
		return "node " + c.Node
	default:
		if c.Gateway != "" {
			return "outside, steered to " + c.Gateway
		}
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
	SCTP Protocol = "SCTP"
	// WebSocket is always held: all of a stream's requests are messages on one.
	WebSocket Protocol = "WebSocket"
	// HTTPS is for health checks only.
	HTTPS Protocol = "HTTPS"
)

// Transport returns the protocol as a Service port names it.
func (p Protocol) Transport() Protocol {
	if p == UDP || p == SCTP {
		return p
	}
	return TCP
}

// Route is the kind of address that a request is sent to.
type Route string

// The routes.
const (
	ByClusterIP Route = "cluster IP"
	ByNodePort  Route = "node port"
	ByPodIP     Route = "pod IP"
	ByHostPort  Route = "host port"
	ByName      Route = "name"
	// ByExternalIP is a load balancer's address, or one of externalIPs.
	ByExternalIP Route = "external IP"
	// ByReverseProxy is a server that makes a connection of its own to the Service.
	ByReverseProxy Route = "reverse proxy"
	// ByHealthCheck asks only for a status: of a Service's backends on a node, or else of whatever listens there.
	ByHealthCheck Route = "health check"
)

// Target is where a request is sent.
type Target struct {
	Route    Route    `json:"route"`
	Service  string   `json:"service,omitempty"`
	Protocol Protocol `json:"protocol,omitempty"` // empty for a look-up and no more
	// Address is zero for ByName, where the look-up supplies it.
	Address netip.Addr `json:"address,omitzero"`
	Port    uint16     `json:"port,omitempty"`
	// Node is the node whose own address it is.
	Node string `json:"node,omitempty"`
	Path string `json:"path,omitempty"`
	// Leader names the pod to which the Service's other pods redirect this request.
	Leader string `json:"leader,omitempty"`
	Lookup Lookup `json:"lookup,omitzero"`
}

// Lookup is a DNS query.
type Lookup struct {
	Name      string         `json:"name"`
	Type      RecordType     `json:"type,omitempty"`
	Server    netip.AddrPort `json:"server"`
	Transport Protocol       `json:"transport"`
	// Written is the name as an application gives it to its resolver, for the type AsResolver.
	Written string `json:"written,omitempty"`
}

// RecordType is what a look-up asks for.
type RecordType string

// The record types. The zero value is A.
const (
	A     RecordType = ""
	AAAA  RecordType = "AAAA"
	SRV   RecordType = "SRV"
	PTR   RecordType = "PTR"
	CNAME RecordType = "CNAME"
	// AsResolver is both A and AAAA, asked for as the C library of the client's pod would.
	AsResolver RecordType = "A+AAAA"
)

// AddrPort returns the address and port that requests go to.
func (t Target) AddrPort() netip.AddrPort { return netip.AddrPortFrom(t.Address, t.Port) }

func (t Target) String() string {
	switch {
	case t.Route == ByName:
		query := strings.TrimSpace(string(t.Lookup.Type) + " " + cmp.Or(t.Lookup.Written, shortName(t.Lookup.Name)))
		lookup := fmt.Sprintf("%s @%s/%s", query, t.Lookup.Server.Addr(), t.Lookup.Transport)
		if t.Protocol == "" {
			return lookup
		}
		return fmt.Sprintf("%s, then %d%s", lookup, t.Port, cmp.Or(t.Path, "/"+string(t.Protocol)))
	case t.Node != "":
		return fmt.Sprintf("%s%s (%s)", t.AddrPort(), cmp.Or(t.Path, "/"+string(t.Protocol)), t.Node)
	default:
		return t.AddrPort().String() + cmp.Or(t.Path, "/"+string(t.Protocol))
	}
}

// Ingress returns the node whose proxy picks the backend for a client's requests to the target.
// It is "" where a balancer chooses.
func (t Target) Ingress(client Client) string {
	return cmp.Or(t.Node, client.Node, client.Gateway)
}

// Relayed reports whether a client's requests pass its own node's proxy, and then another node's.
func (t Target) Relayed(client Client) bool {
	return client.Node != "" && t.Ingress(client) != client.Node
}
