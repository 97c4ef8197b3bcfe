//nolint:staticcheck // Endpoints is deprecated, but is still served and widely written
package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/model"
)

// Mirror returns slices that mean the same as a hand-written Endpoints object. An entry that is no address is taken to
// stand for one of a given family.
func Mirror(endpoints *corev1.Endpoints, otherwise model.Family) (made []*discoveryv1.EndpointSlice) {
	for i, subset := range endpoints.Subsets {
		var ports []discoveryv1.EndpointPort
		for _, port := range subset.Ports {
			ports = append(ports, discoveryv1.EndpointPort{Name: &port.Name, Port: &port.Port, Protocol: new(cmp.Or(port.Protocol, corev1.ProtocolTCP))})
		}
		byFamily := map[model.Family]*discoveryv1.EndpointSlice{}
		for j, address := range slices.Concat(subset.Addresses, subset.NotReadyAddresses) {
			family := otherwise
			if parsed := model.ParseAddresses(address.IP); len(parsed) > 0 {
				family = model.FamilyOf(parsed[0])
			}
			if byFamily[family] == nil {
				meta := metav1.ObjectMeta{
					Name: strings.ToLower(fmt.Sprintf("%s-subset-%d-%s", endpoints.Name, i, family)), Namespace: endpoints.Namespace,
					Labels: map[string]string{discoveryv1.LabelServiceName: endpoints.Name},
				}
				byFamily[family] = &discoveryv1.EndpointSlice{ObjectMeta: meta, AddressType: discoveryv1.AddressType(family), Ports: ports}
				made = append(made, byFamily[family])
			}
			byFamily[family].Endpoints = append(byFamily[family].Endpoints, discoveryv1.Endpoint{
				Addresses: []string{address.IP}, NodeName: address.NodeName, Hostname: &address.Hostname,
				Conditions: discoveryv1.EndpointConditions{Ready: new(j < len(subset.Addresses))},
			})
		}
	}
	return made
}
