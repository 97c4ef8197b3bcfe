package model

import (
	"fmt"
	"slices"
)

// Endpoint is an entry of a hand-written EndpointSlice, with that slice's family and ports.
type Endpoint struct {
	// Pod is the one whose address it gives.
	Pod     Pod      `json:"pod"`
	Family  Family   `json:"family"`
	Sockets []Socket `json:"sockets,omitempty"`
	// Node is where the slice says that it is, if it says.
	Node        string `json:"node,omitempty"`
	Ready       bool   `json:"ready,omitempty"`
	Serving     bool   `json:"serving,omitempty"`
	Terminating bool   `json:"terminating,omitempty"`
}

// endpoint is one place to which a Service's port may lead.
type endpoint struct {
	pod  Pod
	port uint16
	conditions
}

type conditions struct {
	node                        string
	ready, serving, terminating bool
}

// endpoints returns a port's endpoints, whatever their conditions. One that is listed twice alike counts once.
func (s Service) endpoints(pods Pods, port Port) []endpoint {
	var all []endpoint
	add := func(e endpoint) {
		if !slices.ContainsFunc(all, func(other endpoint) bool { return e.at(other) && e.conditions == other.conditions }) {
			all = append(all, e)
		}
	}
	for _, pod := range pods.Where(s.Selects) {
		number := port.TargetPort
		if port.TargetName != "" {
			number = numberOf(pod.Sockets, port.TargetName, port.Transport)
		}
		if pod.Address.IsValid() && (number != 0 || port.TargetName == "") {
			add(endpoint{pod, number, conditions{pod.Node, s.publishes(pod), pod.Ready, pod.Terminating}})
		}
	}
	for _, written := range s.Written {
		if number := numberOf(written.Sockets, port.Name, port.Transport); number != 0 {
			add(endpoint{written.Pod, number, conditions{written.Node, written.Ready, written.Serving, written.Terminating}})
		}
	}
	// An address passes to a new pod while the old one is still listed as terminating. It is the new one's then.
	return where(all, func(e endpoint) bool {
		return e.ready || !e.terminating || !slices.ContainsFunc(all, func(other endpoint) bool {
			return e.at(other) && other.node == e.node && other.ready && !other.terminating
		})
	})
}

// Lists reports whether a backend is an endpoint at one of the Service's ports, or at any port of its slices; and whether
// it is ready or serving there.
func (s Service) Lists(pods Pods, backend Backend, transport Protocol) (listed, serving bool) {
	ports := slices.Clone(s.Ports)
	for _, written := range s.Written {
		for _, socket := range written.Sockets {
			ports = append(ports, Port{Name: socket.Name, Transport: socket.Transport})
		}
	}
	var listings []endpoint
	for _, port := range where(ports, func(port Port) bool { return port.Transport == transport }) {
		listings = append(listings, where(s.endpoints(pods, port), endpoint{pod: backend.Pod, port: backend.Port}.at)...)
	}
	return len(listings) > 0, len(alive(listings)) > 0
}

func (e endpoint) at(other endpoint) bool { return e.pod.UID == other.pod.UID && e.port == other.port }

func numberOf(sockets []Socket, name string, transport Protocol) uint16 {
	socket, _ := find(sockets, func(s Socket) bool { return s.Name == name && s.Transport == transport })
	return socket.Port
}

// serviceable returns the ready endpoints or, if there are none, those that still serve while they terminate.
func serviceable(all []endpoint) []endpoint {
	if ready := where(all, func(e endpoint) bool { return e.ready }); len(ready) > 0 {
		return ready
	}
	return where(all, func(e endpoint) bool { return e.serving && e.terminating })
}

func alive(all []endpoint) []endpoint {
	return where(all, func(e endpoint) bool { return e.ready || e.serving })
}

func onNode(all []endpoint, node string) []endpoint {
	return where(all, func(e endpoint) bool { return e.node == node })
}

func listening(all []endpoint, port Port) []endpoint {
	return where(all, func(e endpoint) bool { return e.pod.listens(port.Transport, e.port) })
}

// Withholds reports whether the Service has backends, and none of them is ready.
func (s Service) Withholds(pods Pods) bool {
	return len(pods.Where(s.Selects))+len(s.Written) > 0 && len(s.readyAnywhere(pods)) == 0
}

// whyNone says why a port has no endpoint for some client.
func (s Service) whyNone(pods Pods, port Port) string {
	switch all := s.endpoints(pods, port); {
	case len(serviceable(all)) > 0:
		return "the traffic policy is Local, and the node has no ready backend"
	case len(all) > 0:
		return "no backend is ready"
	case len(pods.Where(s.Selects)) > 0:
		return fmt.Sprintf("no selected pod has a %s port named %q", port.Transport, port.TargetName)
	case len(s.Written) > 0:
		return fmt.Sprintf("no EndpointSlice has a %s port named %q", port.Transport, port.Name)
	case len(s.Selector) > 0:
		return "the selector matches no pod"
	default:
		return "it has neither a selector nor endpoints"
	}
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
