package explore

import (
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

const mostSlices = 4

func (g *generator) addSlice() {
	if _, service, exists := anyOf(g, g.world.Services); exists && len(g.world.Slices) < mostSlices && (service.Spec.Selector == nil || g.oneIn(4)) {
		g.createSlice(service)
	}
}

func (g *generator) emptySlice(service string) *discoveryv1.EndpointSlice {
	g.slices++
	slice := &discoveryv1.EndpointSlice{
		ObjectMeta:  metav1.ObjectMeta{Name: fmt.Sprint("slice-", g.slices), Labels: map[string]string{discoveryv1.LabelServiceName: service}},
		AddressType: discoveryv1.AddressType(g.profile.MainFamily()),
	}
	g.matchPorts(slice)
	return slice
}

func (g *generator) createSlice(service *corev1.Service) {
	slice := g.emptySlice(service.Name)
	switch {
	case slices.Contains(service.Spec.IPFamilies, corev1.IPv6Protocol) && !g.oneIn(4), g.profile.DualStack() && g.oneIn(3):
		slice.AddressType = discoveryv1.AddressTypeIPv6
		g.addEndpoint(slice)
	case g.oneIn(15) && !g.profile.Has(model.IPv6): // or a backend would stand in for the address
		slice.AddressType = discoveryv1.AddressTypeIPv6
		slice.Endpoints = []discoveryv1.Endpoint{{Addresses: []string{"2001:db8::2"}}}
	case g.oneIn(20):
		slice.AddressType = discoveryv1.AddressTypeFQDN
		slice.Endpoints = []discoveryv1.Endpoint{{Addresses: []string{"backend.invalid"}}}
	default:
		g.addEndpoint(slice)
		g.addEndpoint(slice)
	}
	g.do(script.ApplySlice{Slice: slice})
}

func (g *generator) deleteSlice() {
	name, _, _ := anyOf(g, g.world.Slices)
	g.do(script.DeleteSlice{Slice: name})
}

func (g *generator) editSlice() {
	if _, old, exists := anyOf(g, g.world.Slices); exists {
		slice := old.DeepCopy()
		draw(g, sliceEdits)(g, slice)
		if !reflect.DeepEqual(slice, old) {
			g.do(script.ApplySlice{Slice: slice})
		}
	}
}

// moveEndpoint takes an endpoint to a new slice, as the controller does when it rebalances them.
func (g *generator) moveEndpoint() {
	_, old, exists := anyOf(g, g.world.Slices)
	if !exists || len(old.Endpoints) == 0 || len(g.world.Slices) >= mostSlices {
		return
	}
	from := old.DeepCopy()
	to := g.emptySlice(script.Owner(old).Name)
	to.AddressType = from.AddressType
	to.Ports = from.Ports
	to.Endpoints = from.Endpoints[:1]
	from.Endpoints = from.Endpoints[1:]
	order := pick(g, []*discoveryv1.EndpointSlice{from, to}, []*discoveryv1.EndpointSlice{to, from}, []*discoveryv1.EndpointSlice{to})
	for _, slice := range order {
		g.do(script.ApplySlice{Slice: slice})
	}
}

var sliceEdits = []choice[func(*generator, *discoveryv1.EndpointSlice)]{
	{"add an endpoint", 6, always, (*generator).addEndpoint},
	{"remove an endpoint", 4, always, func(g *generator, s *discoveryv1.EndpointSlice) {
		if len(s.Endpoints) > 0 {
			i := g.IntN(len(s.Endpoints))
			s.Endpoints = slices.Delete(s.Endpoints, i, i+1)
		}
	}},
	{"usual conditions", 8, always, onEndpoint(func(g *generator, e *discoveryv1.Endpoint) {
		serving := !g.oneIn(3)
		terminating := g.oneIn(3)
		e.Conditions = discoveryv1.EndpointConditions{Ready: new(serving && !terminating), Serving: &serving, Terminating: &terminating}
	})},
	{"any conditions", 5, often, onEndpoint(func(g *generator, e *discoveryv1.Endpoint) {
		condition := func() *bool { return pick(g, nil, new(true), new(false)) }
		e.Conditions = discoveryv1.EndpointConditions{Ready: condition(), Serving: condition(), Terminating: condition()}
	})},
	{"slice ports", 5, always, (*generator).matchPorts},
	{"no nodeName", 1, often, onEndpoint(func(_ *generator, e *discoveryv1.Endpoint) { e.NodeName = nil })},
	{"hints", 1, seldom, onEndpoint(func(_ *generator, e *discoveryv1.Endpoint) {
		toggle(&e.Hints, &discoveryv1.EndpointHints{ForZones: []discoveryv1.ForZone{{Name: "elsewhere"}}})
	})},
	{"repeat an endpoint", 1, seldom, func(g *generator, s *discoveryv1.EndpointSlice) {
		if len(s.Endpoints) > 0 && len(s.Endpoints) < mostBackends {
			s.Endpoints = append(s.Endpoints, pick(g, s.Endpoints...))
		}
	}},
	{"no ports", 1, seldom, func(_ *generator, s *discoveryv1.EndpointSlice) { s.Ports = nil }},
	{"no port number", 1, seldom, func(g *generator, s *discoveryv1.EndpointSlice) {
		if len(s.Ports) > 0 {
			s.Ports[g.IntN(len(s.Ports))].Port = pick(g, nil, new(int32(0)))
		}
	}},
}

func onEndpoint(edit func(*generator, *discoveryv1.Endpoint)) func(*generator, *discoveryv1.EndpointSlice) {
	return func(g *generator, s *discoveryv1.EndpointSlice) {
		if len(s.Endpoints) > 0 {
			edit(g, &s.Endpoints[g.IntN(len(s.Endpoints))])
		}
	}
}

func (g *generator) addEndpoint(s *discoveryv1.EndpointSlice) {
	if name, backend, exists := anyOf(g, g.world.Backends); exists && !backend.Failed && len(withoutBackend(s, name).Endpoints) == len(s.Endpoints) {
		s.Endpoints = append(s.Endpoints, discoveryv1.Endpoint{Addresses: []string{script.Reference(name)}, NodeName: &backend.Node})
	}
}

func withoutBackend(slice *discoveryv1.EndpointSlice, backend script.Ref) *discoveryv1.EndpointSlice {
	slice = slice.DeepCopy()
	slice.Endpoints = slices.DeleteFunc(slice.Endpoints, func(e discoveryv1.Endpoint) bool { return e.Addresses[0] == script.Reference(backend) })
	return slice
}

// writeEndpoints gives a Service without a selector some backends in the older way, or takes those away.
func (g *generator) writeEndpoints() {
	name, service, exists := anyOf(g, g.world.Services)
	if !exists || g.oneIn(4) {
		g.do(script.DeleteEndpoints{Endpoints: name})
		return
	}
	like := g.emptySlice(service.Name)
	var subset corev1.EndpointSubset //nolint:staticcheck // as script.Endpoints
	for _, port := range like.Ports {
		subset.Ports = append(subset.Ports, corev1.EndpointPort{Name: *port.Name, Port: *port.Port, Protocol: *port.Protocol})
	}
	g.addEndpoint(like)
	g.addEndpoint(like)
	for _, endpoint := range like.Endpoints {
		addresses := pick(g, &subset.Addresses, &subset.Addresses, &subset.NotReadyAddresses)
		*addresses = append(*addresses, corev1.EndpointAddress{IP: endpoint.Addresses[0], NodeName: endpoint.NodeName})
	}
	if len(subset.Ports) > 0 && len(like.Endpoints) > 0 {
		endpoints := &script.Endpoints{ObjectMeta: metav1.ObjectMeta{Name: service.Name}}
		endpoints.Subsets = append(endpoints.Subsets, subset)
		g.do(script.ApplyEndpoints{Endpoints: endpoints})
	}
}

func lists(endpoints *script.Endpoints, backend script.Ref) bool {
	return slices.ContainsFunc(kube.Mirror(endpoints, ""), func(slice *discoveryv1.EndpointSlice) bool {
		return len(withoutBackend(slice, backend).Endpoints) < len(slice.Endpoints)
	})
}

// matchPorts gives a slice its Service's ports, with numbers of its own.
func (g *generator) matchPorts(slice *discoveryv1.EndpointSlice) {
	service := g.world.Services[script.Owner(slice)]
	if service == nil {
		return
	}
	slice.Ports = nil
	for _, port := range service.Spec.Ports {
		number := g.targetPort(port.Protocol)
		for number.Type != intstr.Int {
			number = g.targetPort(port.Protocol)
		}
		slice.Ports = append(slice.Ports, discoveryv1.EndpointPort{Name: &port.Name, Protocol: &port.Protocol, Port: &number.IntVal})
	}
}

func sameNames(written []discoveryv1.EndpointPort, ports []corev1.ServicePort) bool {
	return slices.EqualFunc(written, ports, func(w discoveryv1.EndpointPort, port corev1.ServicePort) bool {
		return *w.Name == port.Name && *w.Protocol == port.Protocol
	})
}
