package model

import "slices"

// WithSlicesOf returns the Service as a proxy sees it that has this form of the object, and the EndpointSlices of another
// form. They are separate objects with separate watches, so while a Service changes, either may arrive first.
func (s Service) WithSlicesOf(other Service) Service {
	s.Selector = other.Selector
	s.PublishNotReady = other.PublishNotReady
	s.Written = other.Written
	s.Prefers = other.Prefers // which reaches a proxy as hints in the slices
	s.Ports = slices.Clone(s.Ports)
	for i, port := range s.Ports {
		// A slice's ports are matched to the Service's by name.
		listed, found := find(other.Ports, func(p Port) bool { return p.Name == port.Name && p.Transport == port.Transport })
		if !found {
			listed = Port{TargetName: unlistedPort}
		}
		s.Ports[i].TargetPort = listed.TargetPort
		s.Ports[i].TargetName = listed.TargetName
	}
	return s
}

// unlistedPort is a name that the API allows no pod to give to a port, so a port that targets it has no endpoints.
const unlistedPort = "(unlisted)"
