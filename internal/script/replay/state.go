package replay

import (
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

// shortestAffinity is the least time-out that a slowed stream is sure to stay within.
const shortestAffinity = 5 * time.Second

// state returns what the model needs to know, with each backend as the script last left it.
func (p *play) state() model.State {
	state := model.State{Namespace: p.namespaces[""], Services: []model.Service{p.control.service}}
	for _, node := range p.cluster.Nodes {
		state.Nodes = append(state.Nodes, model.Node{Name: node.Name, Addresses: node.Addresses})
	}
	for _, name := range script.Sorted(p.world.Backends) {
		backend, pod := p.world.Backends[name], p.pods[name]
		pod.Ready, pod.Terminating = backend.Ready && p.world.Gravest(backend.Node).Reach() != script.ItsNode, backend.Terminating
		pod.Sockets = []model.Socket{{Transport: model.TCP, Port: uint16(ordersPort(backend))}}
		for _, port := range backend.Ports {
			pod.Sockets = append(pod.Sockets, model.Socket{Name: port.Name, Transport: model.Protocol(script.Protocol(port.Protocol)), Port: uint16(port.Port)})
		}
		state.Pods = append(state.Pods, pod)
	}
	for _, name := range script.Sorted(p.services) {
		state.Services = append(state.Services, p.modelService(name, state.Pods))
	}
	return state
}

func serviceIn(state model.State, target model.Target) model.Service {
	if i := slices.IndexFunc(state.Services, func(service model.Service) bool { return service.Key() == target.Service }); i >= 0 {
		return state.Services[i]
	}
	return model.Service{}
}

// recordServices puts in the history each Service that has changed or gone, so that the checks know every form that it
// has had.
func (p *play) recordServices(state model.State) {
	view := p.recorder.Snapshot().ViewAt(history.Now())
	for _, service := range state.Services {
		if !reflect.DeepEqual(view.Service(service.Key()), service) {
			p.recorder.AddEvent(history.Event{Kind: history.Change, Service: &service})
		}
	}
	for _, service := range view.Services() {
		if !slices.ContainsFunc(state.Services, func(s model.Service) bool { return s.Key() == service.Key() }) {
			p.recorder.AddEvent(history.Event{Kind: history.Change, Service: &service, Deleted: true})
		}
	}
}

func (p *play) modelService(name script.Ref, pods model.Pods) model.Service {
	object := p.services[name]
	service := kube.Service(object)
	service.Namespace = p.qualifier(name.Namespace)
	if len(service.ClusterIPs()) == 0 { // and so no proxy handles it
		service.ExternalIPs = nil
	}
	service.SourceRanges = sourceRanges(object)
	service.Uneven = object.Spec.TrafficDistribution != nil ||
		object.Annotations[corev1.AnnotationTopologyMode] != "" || object.Annotations[corev1.DeprecatedAnnotationTopologyAwareHints] != ""
	if service.ClientAffinity && service.AffinityTimeout < shortestAffinity {
		service.ClientAffinity, service.Uneven = false, true
	}
	for _, slice := range script.Sorted(p.slices) {
		if slice.Namespace == name.Namespace && script.Owner(p.slices[slice]).Name == name.Name {
			addSlice(&service, p.slices[slice], pods)
		}
	}
	switch {
	case object.Spec.Type == corev1.ServiceTypeExternalName:
		service.Opaque = "an ExternalName leads out of the sealed cluster"
	case script.Delegated(object):
		service.Opaque = "its label hands it to another proxy"
	case p.lostSelector(name):
		service.Opaque = "it has lost its selector, and may or may not keep the slices that it had"
	}
	return service
}

func sourceRanges(service *corev1.Service) (ranges []netip.Prefix) {
	for _, text := range service.Spec.LoadBalancerSourceRanges {
		if allowed, err := netip.ParsePrefix(strings.TrimSpace(text)); err == nil {
			ranges = append(ranges, allowed)
		}
	}
	return ranges
}

func addSlice(service *model.Service, slice *discoveryv1.EndpointSlice, pods model.Pods) {
	var sockets []model.Socket
	for _, port := range slice.Ports { // to which the API server has given a name and a protocol
		if port.Port == nil || *port.Port <= 0 || *port.Port > math.MaxUint16 {
			service.Opaque = "a slice has a port without a usable number"
			continue
		}
		sockets = append(sockets, model.Socket{Name: *port.Name, Transport: model.Protocol(*port.Protocol), Port: uint16(*port.Port)})
	}
	for _, endpoint := range slice.Endpoints {
		address, _ := netip.ParseAddr(endpoint.Addresses[0]) // then it is no pod's
		i := slices.IndexFunc(pods, func(pod model.Pod) bool { return slices.Contains(pod.Addresses(), address) })
		if i < 0 {
			service.Opaque = "a slice lists an address that is no backend's"
			continue
		}
		written := model.Endpoint{Pod: pods[i], Family: model.FamilyOf(address), Sockets: sockets, Node: ptr.Deref(endpoint.NodeName, "")}
		written.Ready, written.Serving, written.Terminating = script.Conditions(endpoint)
		service.Written, service.Uneven = append(service.Written, written), service.Uneven || endpoint.Hints != nil
		switch {
		case len(endpoint.Addresses) > 1:
			service.Opaque = "an endpoint has several addresses, and only its first has a meaning"
		case written.Node != written.Pod.Node && (service.InternalLocal || service.ExternalLocal):
			service.Opaque = "a traffic policy is Local, and a slice does not name the node that its endpoint is on"
		}
	}
}
