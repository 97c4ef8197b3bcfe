package replay

import (
	"reflect"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/script"
)

// shortestAffinity is the least time-out that a slowed stream is sure to stay within.
const shortestAffinity = 5 * time.Second

// state returns what the model needs to know, with each backend as the script last left it.
func (p *play) state() model.State {
	state := p.drill.State(nil)
	state.Services = []model.Service{p.control.service}
	state.FollowsPreferences = true // modelService leaves a preference only where it must be followed
	for i, node := range state.Nodes {
		state.Nodes[i].Zone = p.world.Zone(node.Name)
	}
	for _, name := range script.Sorted(p.pods) {
		backend, wanted := p.world.Backends[name]
		if !wanted || backend.Failed {
			continue
		}
		pod := p.pods[name]
		pod.Namespace = p.qualifier(name.Namespace)
		pod.Ready = backend.Ready && p.world.Gravest(pod.Node).Reach() != fault.ItsNode
		pod.Terminating = backend.Terminating
		for _, port := range p.orders[designOf(backend)] {
			pod.Sockets = append(pod.Sockets, model.Socket{Transport: model.TCP, Port: uint16(port)})
		}
		for _, port := range backend.Ports {
			pod.Sockets = append(pod.Sockets, model.Socket{Name: port.Name, Transport: model.Protocol(script.Protocol(port.Protocol)), Port: uint16(port.Port)})
		}
		state.Pods = append(state.Pods, pod)
	}
	for _, name := range script.Sorted(p.services) {
		state.Services = append(state.Services, p.modelService(name, state.Pods))
	}
	state.Policies = p.modelPolicies(state.Pods)
	return state
}

// serviceIn returns a target's Service, or the zero one.
func serviceIn(state model.State, target model.Target) model.Service {
	service, _ := state.Service(target.Service)
	return service
}

// recordServices puts in the history each Service that has changed or gone, so that the checks know every form that it
// has had.
func (p *play) recordServices(state model.State) {
	view := p.drill.Recorder.Snapshot().ViewAt(history.Now())
	for _, service := range state.Services {
		if !reflect.DeepEqual(view.Service(service.Key()), service) {
			p.drill.Recorder.AddEvent(history.Event{Kind: history.Change, Service: &service})
		}
	}
	for _, service := range view.Services() {
		if _, exists := state.Service(service.Key()); !exists {
			p.drill.Recorder.AddEvent(history.Event{Kind: history.Change, Service: &service, Deleted: true})
		}
	}
}

func (p *play) modelService(name script.Ref, pods model.Pods) model.Service {
	service := kube.Service(p.services[name])
	service.Namespace = p.qualifier(name.Namespace)
	if service.ClientAffinity && service.AffinityTimeout < shortestAffinity {
		service.ClientAffinity = false
		service.Uneven = true
	}
	if service.Opaque == "" && p.lostSelector(name) {
		service.Opaque = "it has lost its selector, and may or may not keep the slices that it had"
	}
	for _, slice := range script.Sorted(p.slices) {
		if slice.Namespace == name.Namespace && script.Owner(p.slices[slice]).Name == name.Name {
			kube.AddSlice(&service, p.slices[slice], pods)
		}
	}
	if endpoints := p.endpoints[name]; endpoints != nil {
		for _, slice := range kube.Mirror(endpoints, p.cluster.MainFamily()) {
			kube.AddSlice(&service, slice, pods)
		}
	}
	if len(service.Written) > 0 || p.whyNotPreferred(name) != "" {
		service.Prefers = ""
	}
	return service
}

const mayPrefer = "it may prefer some of its backends"

// whyNotPreferred says why traffic need not keep to a Service's trafficDistribution, or returns "".
func (p *play) whyNotPreferred(name script.Ref) string {
	service := kube.Service(p.services[name])
	needs := profile.SameZone
	if service.Prefers == model.SameNode {
		needs = profile.SameNode
	}
	switch {
	case service.Prefers == "" || kube.HasTopologyMode(p.services[name]):
		return mayPrefer
	case p.rezoned[name]:
		return "a node's zone changed under its backend, which Kubernetes does not promise to follow"
	case slices.ContainsFunc(p.cluster.NodeNames(), func(node string) bool { return p.world.Zone(node) == "" }):
		return "a node has no zone"
	case p.cluster.Profile.Lacks(needs) != "":
		return "its preference " + p.cluster.Profile.Lacks(needs)
	default:
		return ""
	}
}
