package script

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/netdrill/netdrill/framework/model"
)

// This file gives backends to a manifest's Services whose own are not in it.

const (
	// standInLabel is the only label of a backend that stands for an address, so that no Service selects it.
	standInLabel = "netdrill.test/stand-in"
	// suppliedReplicas is one for each of the usual workers, so that traffic both crosses nodes and stays on them.
	suppliedReplicas = 2
	// firstNamedPort is where a supplied backend has the ports that a Service only names.
	firstNamedPort = 18000
)

// supplyBackends gives some to each Service of a manifest that has no workload at all. Beside workloads, a selector that matches
// none is more likely the mistake that is being asked about.
func (r *reader) supplyBackends(objects []object, taken map[Ref]bool) error {
	if slices.ContainsFunc(objects, func(o object) bool { _, is := asWorkload(o.value); return is }) {
		return nil
	}
	services := servicesAmong(objects)
	for _, o := range objects {
		service, is := o.value.(*corev1.Service)
		if !is || len(service.Spec.Selector) == 0 || service.Spec.Type == corev1.ServiceTypeExternalName || r.selectsAny(service) {
			continue
		}
		r.origin = o.origin
		if err := r.world.checkService(service, nil); err != nil {
			return r.placed(o.root, err)
		}
		name := groupName(workload{meta: service.ObjectMeta}, taken)
		g := group{Name: name.Name, Namespace: name.Namespace, Labels: service.Spec.Selector, Replicas: new(suppliedReplicas)}
		g.Ports = r.targetedPorts(g, objects)
		for _, other := range services {
			if selects(other, g.Namespace, g.Labels) {
				g.Ports = withNamedTargets(g.Ports, other)
			}
		}
		r.omit("the pods of "+RefTo(service).String(), fmt.Sprintf("the manifest has none, so %d backends are supplied for its selector", suppliedReplicas))
		if err := r.resize(o.root, g); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) selectsAny(service *corev1.Service) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.world.Backends)), func(b Backend) bool { return selects(service, b.Group.Namespace, b.Labels) })
}

func withNamedTargets(ports []Port, service *corev1.Service) []Port {
	for _, port := range service.Spec.Ports {
		name := port.TargetPort.StrVal
		known := slices.ContainsFunc(ports, func(other Port) bool { return other.Name == name })
		if port.TargetPort.Type == intstr.String && name != "" && !known && port.Protocol != corev1.ProtocolSCTP {
			ports = append(ports, Port{name, int32(firstNamedPort + len(ports)), Protocol(port.Protocol)})
		}
	}
	return ports
}

// standIn is a backend in place of one address in a manifest's slices.
type standIn struct {
	from      object
	address   string
	ports     []Port
	endpoints []*discoveryv1.Endpoint
}

// standInForAddresses starts a backend for each address that the manifest's own slices list, and lists that in its place.
func (r *reader) standInForAddresses(objects []object, taken map[Ref]bool) error {
	for _, s := range r.standIns(objects) {
		slice, _ := s.from.value.(*discoveryv1.EndpointSlice) // no other kind has stand-ins
		meta := slice.ObjectMeta
		meta.Name = cmp.Or(Owner(slice).Name, slice.Name) + "-at-" + strings.ReplaceAll(s.address, ":", "-")
		name := groupName(workload{meta: meta}, taken)
		workers := r.world.profile.Nodes.WorkerNames()
		node := workers[len(r.world.Backends)%len(workers)]
		g := group{
			Name: name.Name, Namespace: name.Namespace, Labels: map[string]string{standInLabel: "true"}, Nodes: []string{node}, Ports: s.ports, Replicas: new(1),
		}
		r.origin = s.from.origin
		if err := r.resize(s.from.root, g); err != nil {
			return err
		}
		backend := r.members(name)[0]
		r.omit("the address "+s.address, "the backend "+backend.String()+" stands in for it")
		for _, endpoint := range s.endpoints {
			endpoint.Addresses = []string{Reference(backend)}
			endpoint.TargetRef = nil
			if endpoint.NodeName != nil {
				endpoint.NodeName = &node
			}
		}
	}
	return nil
}

func (r *reader) standIns(objects []object) (all []*standIn) {
	for _, o := range objects {
		slice, is := o.value.(*discoveryv1.EndpointSlice)
		if !is || writtenByKubernetes(slice) || !r.world.profile.Has(model.Family(slice.AddressType)) {
			continue
		}
		if more := len(slice.Endpoints) - mostReplicas; more > 0 {
			slice.Endpoints = slice.Endpoints[:mostReplicas]
			r.omit(fmt.Sprintf("%d of the endpoints of %s", more, Owner(slice)), fmt.Sprintf("only %d in a slice are run", mostReplicas))
		}
		for i, endpoint := range slice.Endpoints {
			if len(endpoint.Addresses) != 1 || !isAddress(endpoint.Addresses[0]) || r.world.checkEndpointAddress(endpoint.Addresses[0], slice.AddressType) != nil {
				continue
			}
			known := slices.IndexFunc(all, func(s *standIn) bool {
				return s.address == endpoint.Addresses[0] && text(s.from.root, "metadata", "namespace") == text(o.root, "metadata", "namespace")
			})
			if known < 0 {
				known = len(all)
				all = append(all, &standIn{from: o, address: endpoint.Addresses[0], ports: []Port{}})
			}
			all[known].serve(slice, &slice.Endpoints[i])
		}
	}
	return all
}

func (s *standIn) serve(slice *discoveryv1.EndpointSlice, endpoint *discoveryv1.Endpoint) {
	s.endpoints = append(s.endpoints, endpoint)
	for _, listed := range slice.Ports {
		port := Port{Port: orZero(listed.Port), Protocol: Protocol(orZero(listed.Protocol))}
		if port.servable() && !slices.Contains(s.ports, port) {
			s.ports = append(s.ports, port)
		}
	}
}
