package model

import (
	"cmp"
	"net/netip"
	"slices"
)

// Policy is one direction of a NetworkPolicy, with the addresses of the pods that its selectors pick.
type Policy struct {
	Name string `json:"name"`
	// Egress means that it limits the connections that its pods open, and not those that are opened to them.
	Egress   bool         `json:"egress,omitempty"`
	Isolates []netip.Addr `json:"isolates,omitempty"`
	Rules    []Rule       `json:"rules,omitempty"`
}

// Rule admits some peers at some ports.
type Rule struct {
	// Anyone is set for a rule that names no peer.
	Anyone bool         `json:"anyone,omitempty"`
	Pods   []netip.Addr `json:"pods,omitempty"`
	Blocks []Block      `json:"blocks,omitempty"`
	// Ports are those of the pod that is connected to. A rule that names none is for all.
	Ports []PortRange `json:"ports,omitempty"`
}

// Block is a range of addresses, less some parts of it.
type Block struct {
	Range  netip.Prefix   `json:"range"`
	Except []netip.Prefix `json:"except,omitempty"`
}

// PortRange is some ports by number, or one by the name that a pod gives it.
type PortRange struct {
	Transport Protocol `json:"transport"`
	Name      string   `json:"name,omitempty"`
	First     uint16   `json:"first,omitempty"`
	Last      uint16   `json:"last,omitempty"`
}

func (r Rule) covers(backend Backend, transport Protocol) bool {
	return len(r.Ports) == 0 || slices.ContainsFunc(r.Ports, func(ports PortRange) bool {
		named := ports.Name != "" && numberOf(backend.Pod.Sockets, ports.Name, transport) == backend.Port
		return ports.Transport == transport && (named || ports.First <= backend.Port && backend.Port <= ports.Last)
	})
}

func (r Rule) inBlocks(address netip.Addr) bool {
	holds := func(prefix netip.Prefix) bool { return prefix.Contains(address) }
	return slices.ContainsFunc(r.Blocks, func(b Block) bool { return holds(b.Range) && !slices.ContainsFunc(b.Except, holds) })
}

// ruling is what the policies make of one connection. The zero value admits it.
type ruling struct {
	denied bool
	// open says why Kubernetes leaves it to the CNI, if it does.
	open string
}

const (
	openForHosts  = "a NetworkPolicy may or may not bind a pod in its node's network"
	openForBlocks = "an ipBlock may or may not apply inside the cluster"
)

// allowance returns all that the policies of one direction allow a pod at a backend's port, and whether any isolates it.
func (s State) allowance(pod netip.Addr, egress bool, backend Backend, transport Protocol) (allowed Rule, isolated bool) {
	for _, policy := range s.Policies {
		if policy.Egress != egress || !slices.Contains(policy.Isolates, pod) {
			continue
		}
		isolated = true
		for _, rule := range where(policy.Rules, func(r Rule) bool { return r.covers(backend, transport) }) {
			allowed.Anyone = allowed.Anyone || rule.Anyone
			allowed.Pods = append(allowed.Pods, rule.Pods...)
			allowed.Blocks = append(allowed.Blocks, rule.Blocks...)
		}
	}
	return allowed, isolated
}

func (s State) ingressRuling(client Client, target Target, backend Backend) ruling {
	allowed, isolated := s.allowance(backend.Pod.Address, false, backend, target.Protocol.Transport())
	switch {
	case !isolated, allowed.Anyone:
		return ruling{}
	case backend.Pod.HostNetwork:
		return ruling{open: openForHosts}
	case !slices.Equal(backend.Sources, s.sendsFrom(client, target)):
		return ruling{open: "a NetworkPolicy may see the client's address or another"}
	case client.Vantage == OnNode && client.Node == backend.Pod.Node: // no policy may keep out the pod's own node
		return ruling{}
	case client.Vantage == OnNode:
		return ruling{open: "a NetworkPolicy may or may not bind another node"}
	case client.Vantage == Outside:
		return ruling{denied: !allowed.inBlocks(client.Address)}
	case slices.Contains(allowed.Pods, client.Address):
		return ruling{}
	case allowed.inBlocks(client.Address):
		return ruling{open: openForBlocks}
	default:
		return ruling{denied: true}
	}
}

func (s State) egressRuling(client Client, target Target, backend Backend) ruling {
	allowed, isolated := s.allowance(client.Address, true, backend, target.Protocol.Transport())
	switch {
	case !isolated, allowed.Anyone, client.Vantage != InPod:
		return ruling{}
	case backend.Pod.HostNetwork:
		return ruling{open: openForHosts}
	case backend.Pod.Address == client.Address:
		return ruling{open: "a NetworkPolicy may or may not bind a pod that reaches itself"}
	case slices.Contains(allowed.Pods, backend.Pod.Address):
		return ruling{}
	case allowed.inBlocks(backend.Pod.Address), allowed.inBlocks(target.Address):
		return ruling{open: openForBlocks}
	default:
		return ruling{denied: true}
	}
}

// ruling needs both ends to admit a connection.
func (s State) ruling(client Client, target Target, backend Backend) ruling {
	in := s.ingressRuling(client, target, backend)
	out := s.egressRuling(client, target, backend)
	if in.denied || out.denied {
		return ruling{denied: true}
	}
	return ruling{open: cmp.Or(in.open, out.open)}
}

// policed returns an expectation as the policies leave it. Where they deny only some backends, Unknown says so.
func (s State) policed(client Client, target Target, expected Expectation) Expectation {
	if expected.Serves() && !slices.ContainsFunc(expected.Backends, func(b Backend) bool { return !s.ruling(client, target, b).denied }) {
		return Expectation{Absence: Dropped, Forbidden: true, Why: "a NetworkPolicy denies the client"}
	}
	return expected
}

// unknownPolicing says why policies leave it open what a client must see, or returns "".
func (s State) unknownPolicing(client Client, target Target) string {
	if len(s.Policies) == 0 {
		return ""
	}
	unpoliced := s
	unpoliced.Policies = nil
	expected := unpoliced.Expect(client, target)
	_, confined := s.allowance(client.Address, true, Backend{}, "")
	if confined && client.Vantage == InPod && expected.Absence == Rejected && !expected.Serves() {
		return "a NetworkPolicy may drop what would be refused"
	}
	denied := 0
	for _, backend := range expected.Backends {
		switch ruled := s.ruling(client, target, backend); {
		case ruled.open != "":
			return ruled.open
		case ruled.denied:
			denied++
		}
	}
	switch {
	case denied > 0 && denied < len(expected.Backends):
		return "a NetworkPolicy denies only some of the backends"
	case denied == 0 && expected.PartlyClosed:
		return "a NetworkPolicy may drop what would be refused"
	default:
		return ""
	}
}
