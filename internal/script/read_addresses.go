package script

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// This file puts a backend in the place of each address that hand-written endpoints list.

// standInLabel is the only label of such a backend, so that no Service selects it.
const standInLabel = "netdrill.test/stand-in"

// listing is one address of a slice or of Endpoints, with the fields that a stand-in changes.
type listing struct {
	service Ref
	address *string
	node    *string // nil if it names none
	ports   []Port
}

func (r *reader) standInForAddresses(node *yaml.Node, value runtime.Object) error {
	var listings []listing
	switch o := value.(type) {
	case *discoveryv1.EndpointSlice:
		listings = r.sliceListings(o)
	case *Endpoints:
		listings = r.endpointsListings(o)
	}
	for _, l := range listings {
		if !isAddress(*l.address) {
			continue
		}
		if why := r.whyNoStandIn(*l.address); why != "" {
			r.note(Unjudged, "the address "+*l.address, "no backend stands in for it, as "+why)
			continue
		}
		backend, err := r.standInForAddress(node, l)
		if err != nil {
			return err
		}
		r.note(Replaced, "the address "+*l.address, "the backend "+backend.Ref().String()+" stands in for it")
		*l.address = Reference(backend.Ref())
		if l.node != nil {
			*l.node = backend.Node
		}
	}
	return nil
}

// whyNoStandIn returns "" if an address can have one.
func (r *reader) whyNoStandIn(address string) string {
	switch family := r.world.FamilyOf(address); {
	case !r.world.profile.Has(family):
		return fmt.Sprintf("%s has no %s", r.world.profile.Name, family)
	case len(r.world.Backends) >= mostBackends:
		return fmt.Sprintf("a script may have only %d backends", mostBackends)
	default:
		return ""
	}
}

func (r *reader) sliceListings(slice *discoveryv1.EndpointSlice) (listings []listing) {
	var ports []Port
	for _, port := range slice.Ports {
		ports = append(ports, Port{Port: orZero(port.Port), Protocol: Protocol(orZero(port.Protocol))})
	}
	slice.Endpoints = fewer(r, Owner(slice), slice.Endpoints)
	for i, endpoint := range slice.Endpoints {
		if len(endpoint.Addresses) == 1 && r.world.checkEndpointAddress(endpoint.Addresses[0], slice.AddressType) == nil {
			slice.Endpoints[i].TargetRef = nil
			listings = append(listings, listing{Owner(slice), &endpoint.Addresses[0], endpoint.NodeName, ports})
		}
	}
	return listings
}

func (r *reader) endpointsListings(endpoints *Endpoints) (listings []listing) {
	for i := range endpoints.Subsets {
		subset := &endpoints.Subsets[i]
		var ports []Port
		for _, port := range subset.Ports {
			ports = append(ports, Port{Port: port.Port, Protocol: Protocol(port.Protocol)})
		}
		for _, addresses := range []*[]corev1.EndpointAddress{&subset.Addresses, &subset.NotReadyAddresses} {
			*addresses = fewer(r, RefTo(endpoints), *addresses)
			for j := range *addresses {
				address := &(*addresses)[j]
				address.TargetRef = nil
				listings = append(listings, listing{RefTo(endpoints), &address.IP, address.NodeName, ports})
			}
		}
	}
	return listings
}

// fewer returns as many of a manifest's endpoints as are worth running.
func fewer[T any](r *reader, service Ref, endpoints []T) []T {
	if !r.foreign || len(endpoints) <= mostReplicas {
		return endpoints
	}
	r.note(Replaced, fmt.Sprintf("%d of the endpoints of %s", len(endpoints)-mostReplicas, service), fmt.Sprintf("no more than %d in a list are run", mostReplicas))
	return endpoints[:mostReplicas]
}

// standInForAddress returns the same backend wherever a namespace lists an address, and has it listen at each listing's ports.
func (r *reader) standInForAddress(node *yaml.Node, l listing) (Backend, error) {
	address := identity{"address", Ref{l.service.Namespace, *l.address}}
	if _, known := r.names[address]; !known {
		r.names[address] = r.groupName(identity{"listing", Ref{l.service.Namespace, l.service.Name + "-at-" + *l.address}})
	}
	backend, started := r.world.Backends[Backend{Group: r.names[address]}.Ref()]
	if !started {
		backend = Backend{Group: r.names[address], Node: r.nextWorker(), Labels: map[string]string{standInLabel: "true"}, Ready: true}
		backend.StandsFor = r.world.FamilyOf(*l.address)
		if err := r.do(node, Start{backend}); err != nil {
			return backend, err
		}
	}
	for _, port := range l.ports {
		if port.servable() && !slices.Contains(backend.Ports, port) {
			backend.Ports = append(slices.Clip(backend.Ports), port)
		}
	}
	r.world.Backends[backend.Ref()] = backend
	for _, step := range append(slices.Clip(r.script.Steps), Step{Actions: r.burst}) {
		for i, action := range step.Actions {
			if start, starts := action.(Start); starts && start.Backend.Ref() == backend.Ref() {
				start.Backend.Ports = backend.Ports
				step.Actions[i] = start
			}
		}
	}
	return backend, nil
}
