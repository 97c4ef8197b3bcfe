package kube

import (
	"cmp"
	"math"
	"net/netip"
	"path"
	"slices"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// Conditions returns an endpoint's conditions, with their defaults.
func Conditions(endpoint discoveryv1.Endpoint) (ready, serving, terminating bool) {
	conditions := endpoint.Conditions
	return ptr.Deref(conditions.Ready, true), ptr.Deref(conditions.Serving, true), ptr.Deref(conditions.Terminating, false)
}

// AddSlice gives a Service the endpoints of a slice that a user wrote. Their addresses are looked for among some pods.
func AddSlice(service *model.Service, slice *discoveryv1.EndpointSlice, pods model.Pods) {
	beyondTheModel := func(why string) { service.Opaque = cmp.Or(service.Opaque, why) }

	var sockets []model.Socket
	for _, port := range slice.Ports { // the API server has given each a name and a protocol
		if port.Port == nil || *port.Port <= 0 || *port.Port > math.MaxUint16 {
			beyondTheModel("a slice has a port without a usable number")
			continue
		}
		sockets = append(sockets, model.Socket{Name: *port.Name, Transport: model.Protocol(*port.Protocol), Port: uint16(*port.Port)})
	}

	for _, endpoint := range slice.Endpoints {
		address, _ := netip.ParseAddr(endpoint.Addresses[0]) // what is no address is no pod's either
		i := slices.IndexFunc(pods, func(pod model.Pod) bool { return slices.Contains(pod.Addresses(), address) })
		if i < 0 {
			beyondTheModel("a slice lists an address that is no backend's")
			continue
		}
		written := model.Endpoint{Pod: pods[i], Family: model.FamilyOf(address), Sockets: sockets, Node: ptr.Deref(endpoint.NodeName, "")}
		written.Pod.Hostname = ptr.Deref(endpoint.Hostname, "")
		written.Pod.Subdomain = service.Name
		written.Ready, written.Serving, written.Terminating = Conditions(endpoint)
		service.Written = append(service.Written, written)
		service.Uneven = service.Uneven || endpoint.Hints != nil
		switch {
		case len(endpoint.Addresses) > 1:
			beyondTheModel("an endpoint has several addresses, and only its first has a meaning")
		case written.Node != written.Pod.Node && (service.InternalLocal || service.ExternalLocal):
			beyondTheModel("a traffic policy is Local, and a slice does not name the node that its endpoint is on")
		}
	}
}

func sliceStatus(slice *discoveryv1.EndpointSlice, qualifier string) history.Slice {
	service := model.Service{Name: slice.Labels[discoveryv1.LabelServiceName], Namespace: qualifier}
	status := history.Slice{Name: path.Join(qualifier, slice.Name), Service: service.Key()}
	for _, endpoint := range slice.Endpoints {
		if ready, _, _ := Conditions(endpoint); ready && endpoint.TargetRef != nil {
			status.Ready = append(status.Ready, string(endpoint.TargetRef.UID))
		}
	}
	return status
}
