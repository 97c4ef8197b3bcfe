package model

import (
	"net/netip"
	"slices"
)

// Expectation is what a client must see at a target.
type Expectation struct {
	// Backends are all that may answer. If there are any, one must.
	Backends []Backend
	// Absence says how requests must fail when there are none.
	Absence Absence
	// Sticky means that the client must stay with one backend. Otherwise each must get a share.
	Sticky bool
	// Records is the exact, sorted answer to the target's look-up, if it has one.
	Records []string
}

// Backend is a pod that may answer, and how the request must reach it.
type Backend struct {
	Pod  Pod
	Port uint16
	// Sources are the addresses that it may see the request come from.
	Sources []netip.Addr
}

// Absence is how a request fails when nothing may answer it.
type Absence string

// The ways of failing, strictest first.
const (
	// Rejected is for a Service without endpoints: the client must be told, and not left to time out.
	Rejected Absence = "rejected"
	// Dropped is for a Local policy on a node without endpoints: no answer, and the request must go no further.
	Dropped Absence = "dropped"
	// Unrouted is for an address that nothing serves: any failure will do.
	Unrouted Absence = "unrouted"
)

// Expect returns what a client must see when it sends requests to a target.
func (s State) Expect(client Client, target Target) Expectation {
	switch target.Route {
	case ByPodIP:
		return s.direct(client, s.Pods.Where(func(pod Pod) bool { return pod.Address == target.Address }), target.Port)
	case ByName:
		return s.named(client, target)
	default:
		return s.proxied(client, target)
	}
}

// direct is for requests that no proxy touches: pods see each other's own addresses, ready or not.
func (s State) direct(client Client, pods Pods, port uint16) Expectation {
	expected := Expectation{Absence: Unrouted}
	for _, pod := range pods {
		expected.Backends = append(expected.Backends, Backend{Pod: pod, Port: port, Sources: s.ownAddresses(client)})
	}
	return expected
}

func (s State) proxied(client Client, target Target) Expectation {
	service, _ := s.service(target.Service)
	port, exposed := service.portAt(target)
	if !exposed {
		return Expectation{Absence: Unrouted}
	}

	ingress := target.Ingress(client)
	local := service.InternalLocal
	if target.Route == ByNodePort {
		// Clients inside the cluster get Cluster semantics at an external address, whatever its policy.
		local = service.ExternalLocal && client.Node != ingress
	}
	candidates := s.Pods.Where(func(pod Pod) bool { return service.Selects(pod) && pod.Address.IsValid() })
	expected := Expectation{Absence: Rejected, Sticky: service.ClientAffinity}
	if local {
		candidates, expected.Absence = candidates.On(ingress), Dropped
	}
	for _, pod := range service.endpoints(candidates) {
		sources := s.sources(client, target, pod, local)
		expected.Backends = append(expected.Backends, Backend{Pod: pod, Port: port.TargetPort, Sources: sources})
	}
	return expected
}

// portAt returns the port that the Service exposes at a target's address, if it does.
func (s Service) portAt(target Target) (Port, bool) {
	return find(s.Ports, func(port Port) bool {
		if port.Transport != target.Protocol.Transport() {
			return false
		}
		if target.Route == ByNodePort {
			return port.NodePort == target.Port
		}
		return port.Port == target.Port && s.ClusterIP == target.Address
	})
}

// endpoints returns the ready pods or, if there are none, those that still serve while they terminate.
func (s Service) endpoints(candidates Pods) Pods {
	if ready := candidates.Where(s.publishes); len(ready) > 0 {
		return ready
	}
	return candidates.Where(func(pod Pod) bool { return pod.Ready })
}

func (s Service) publishes(pod Pod) bool { return s.PublishNotReady || pod.Ready && !pod.Terminating }

// sources returns the addresses from which a backend may see a proxied request come.
func (s State) sources(client Client, target Target, backend Pod, local bool) []netip.Addr {
	own, ingress := s.ownAddresses(client), s.addressesOf(target.Ingress(client))
	switch {
	case backend.Address == client.Address:
		// A pod that reaches itself would drop a packet from its own address, so something must stand in for it.
		return slices.Concat(own, ingress)
	case target.Route == ByClusterIP:
		return own
	case client.Vantage != Outside:
		// The client's own node may masquerade it on the way to another node's port.
		return slices.Concat(own, s.addressesOf(client.Node), ingress)
	case local:
		return own
	case backend.Node == target.Node:
		// The reply passes the ingress node either way, so it need not masquerade.
		return slices.Concat(own, ingress)
	default:
		return ingress
	}
}

func (s State) ownAddresses(client Client) []netip.Addr {
	if client.Vantage == OnNode {
		return s.addressesOf(client.Node)
	}
	return []netip.Addr{client.Address}
}

// ReadyEndpoints returns those of the pods that the Service's EndpointSlices must list as ready.
func (s Service) ReadyEndpoints(pods Pods) Pods {
	return pods.Where(func(pod Pod) bool { return s.Selects(pod) && pod.Address.IsValid() && s.publishes(pod) })
}
