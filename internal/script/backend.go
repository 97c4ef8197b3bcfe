package script

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/framework/model"
)

// Backend is one echo pod.
type Backend struct {
	// Group is what was started. Its pods are numbered from 0.
	Group Ref
	Index int
	// Node is "" where the scheduler chooses.
	Node   string
	Labels map[string]string
	Ports  []Port
	// Subdomain is the headless Service of a StatefulSet's pod.
	Subdomain string
	// StandsFor is the family of the address whose place it takes, if it takes one's.
	StandsFor model.Family
	// Revision is that of the template that it was made from, if it is a workload's pod.
	Revision           int
	Ready, Terminating bool
	// Failed means that it has ended, and is still in the API.
	Failed bool
}

// Ref returns what steps call it. That is its pod's name too, unless it is a workload's.
func (b Backend) Ref() Ref { return Ref{b.Group.Namespace, b.Group.Name + "-" + strconv.Itoa(b.Index)} }

// Port is where a backend listens.
type Port struct {
	Name     string          `json:"name,omitempty"`
	Port     int32           `json:"port"`
	Protocol corev1.Protocol `json:"protocol,omitempty"`
}

// servable reports whether a backend can listen there. Its protocol must be filled in.
func (p Port) servable() bool {
	return len(checkPortNumber(nil, p.Port)) == 0 && (p.Protocol == corev1.ProtocolTCP || p.Protocol == corev1.ProtocolUDP)
}

// Listens reports whether a backend has a port.
func (b Backend) Listens(protocol corev1.Protocol, number int32) bool {
	return slices.ContainsFunc(b.Ports, func(port Port) bool { return port.Port == number && Protocol(port.Protocol) == Protocol(protocol) })
}

// numberOf returns the port that has a name, or 0.
func (b Backend) numberOf(name string, protocol corev1.Protocol) int32 {
	for _, port := range b.Ports {
		if port.Name == name && Protocol(port.Protocol) == Protocol(protocol) {
			return port.Port
		}
	}
	return 0
}

// Protocol returns a protocol with its default filled in.
func Protocol(given corev1.Protocol) corev1.Protocol { return cmp.Or(given, corev1.ProtocolTCP) }
