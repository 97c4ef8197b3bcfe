//nolint:staticcheck // Endpoints is deprecated, but is still served and widely written
package script

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/model"
)

// mirrorLabel marks the slices that stand for an Endpoints object.
const mirrorLabel = "netdrill.test/endpoints"

// mirrorEndpoints replaces each Endpoints object by the slices that Kubernetes would make of it.
func (r *reader) mirrorEndpoints(objects []object) (mirrored []object, err error) {
	for _, o := range objects {
		endpoints, is := o.value.(*corev1.Endpoints)
		if !is {
			mirrored = append(mirrored, o)
			continue
		}
		name := RefTo(endpoints)
		if why := r.whyNotMirrored(endpoints, objects); why != "" {
			r.omit("Endpoints "+name.String(), "it is not applied, as "+why)
			continue
		}
		r.omit("the mirroring of the Endpoints "+name.String(), "it is applied as the slices that Kubernetes would make of it")
		made := r.slicesOf(endpoints)
		for _, slice := range made {
			mirrored = append(mirrored, object{o.document, slice})
		}
		r.origin = o.origin
		for _, old := range r.world.SlicesOf(name) {
			stays := slices.ContainsFunc(made, func(slice *discoveryv1.EndpointSlice) bool { return slice.Name == old.Name })
			if old.Labels[mirrorLabel] != "" && !stays {
				if err := r.do(o.root, DeleteSlice{RefTo(old)}); err != nil {
					return nil, err
				}
			}
		}
	}
	return mirrored, nil
}

func (r *reader) whyNotMirrored(endpoints *corev1.Endpoints, beside []object) string {
	service := r.world.Services[RefTo(endpoints)]
	for _, other := range servicesAmong(beside) {
		if RefTo(other) == RefTo(endpoints) {
			service = other
		}
	}
	switch {
	case service == nil:
		return "there is no Service of that name"
	case len(service.Spec.Selector) > 0:
		return "its Service has a selector, so Kubernetes writes it itself"
	case endpoints.Labels[discoveryv1.LabelSkipMirror] == "true":
		return "its label says that no slice is to be made of it"
	default:
		return ""
	}
}

func (r *reader) slicesOf(endpoints *corev1.Endpoints) (made []*discoveryv1.EndpointSlice) {
	for i, subset := range endpoints.Subsets {
		var ports []discoveryv1.EndpointPort
		for _, port := range subset.Ports {
			ports = append(ports, discoveryv1.EndpointPort{Name: &port.Name, Port: &port.Port, Protocol: new(Protocol(port.Protocol))})
		}
		byFamily := map[model.Family]*discoveryv1.EndpointSlice{}
		for j, address := range slices.Concat(subset.Addresses, subset.NotReadyAddresses) {
			family := r.world.profile.MainFamily() // which a reference to a backend has
			if parsed := model.ParseAddresses(address.IP); len(parsed) > 0 {
				family = model.FamilyOf(parsed[0])
			}
			if byFamily[family] == nil {
				meta := metav1.ObjectMeta{
					Name: strings.ToLower(fmt.Sprintf("%s-subset-%d-%s", endpoints.Name, i, family)), Namespace: endpoints.Namespace,
					Labels: map[string]string{discoveryv1.LabelServiceName: endpoints.Name, mirrorLabel: "true"},
				}
				byFamily[family] = &discoveryv1.EndpointSlice{ObjectMeta: meta, AddressType: discoveryv1.AddressType(family), Ports: ports}
				made = append(made, byFamily[family])
			}
			byFamily[family].Endpoints = append(byFamily[family].Endpoints, discoveryv1.Endpoint{
				Addresses: []string{address.IP}, NodeName: address.NodeName, Conditions: discoveryv1.EndpointConditions{Ready: new(j < len(subset.Addresses))},
			})
		}
	}
	return made
}
