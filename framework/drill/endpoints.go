package drill

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// WriteSlices lists backends for a Service that has no selector. Each group of them gets a slice for each port in each family,
// which a proxy must put together. A later call rewrites those slices, and must have at least as many groups.
func (s *Service) WriteSlices(ctx context.Context, groups ...model.Pods) (history.Moment, error) {
	d := s.drill
	cause := s.list("in its slices", slices.Concat(groups...))
	for i, group := range groups {
		for _, family := range d.Cluster.Families() {
			for _, port := range s.object.Spec.Ports {
				slice := s.slice(i, family, port, group)
				if err := put(ctx, d.API.DiscoveryV1().EndpointSlices(d.Namespace), slice); err != nil {
					return cause, couldNot("write the slice "+slice.Name, err)
				}
			}
		}
	}
	cause.At = history.Now()
	return cause, nil
}

func (s *Service) slice(group int, family model.Family, port corev1.ServicePort, backends model.Pods) *discoveryv1.EndpointSlice {
	slice := &discoveryv1.EndpointSlice{
		ObjectMeta: metav1.ObjectMeta{
			Name:   strings.ToLower(fmt.Sprintf("%s-%d-%s-%s", s.object.Name, group, family, port.Name)),
			Labels: map[string]string{discoveryv1.LabelServiceName: s.object.Name, discoveryv1.LabelManagedBy: "netdrill"},
		},
		AddressType: discoveryv1.AddressType(family),
		Ports:       []discoveryv1.EndpointPort{{Name: &port.Name, Protocol: &port.Protocol, Port: &port.TargetPort.IntVal}},
	}
	for _, backend := range backends {
		slice.Endpoints = append(slice.Endpoints, discoveryv1.Endpoint{
			Addresses:  []string{family.First(backend.Addresses()...).String()},
			Conditions: discoveryv1.EndpointConditions{Ready: new(true)},
		})
	}
	return slice
}

// WriteEndpoints is WriteSlices by the older object, from which the control plane must make the slices.
//
//nolint:staticcheck // Endpoints is deprecated, but is still served and widely written
func (s *Service) WriteEndpoints(ctx context.Context, backends model.Pods) (history.Moment, error) {
	d := s.drill
	cause := s.list("in its Endpoints", backends)
	var subset corev1.EndpointSubset
	for _, port := range s.object.Spec.Ports {
		subset.Ports = append(subset.Ports, corev1.EndpointPort{Name: port.Name, Protocol: port.Protocol, Port: port.TargetPort.IntVal})
	}
	for _, backend := range backends {
		for _, address := range backend.Addresses() {
			subset.Addresses = append(subset.Addresses, corev1.EndpointAddress{IP: address.String()})
		}
	}
	endpoints := &corev1.Endpoints{ObjectMeta: metav1.ObjectMeta{Name: s.object.Name}, Subsets: []corev1.EndpointSubset{subset}}
	err := put(ctx, d.API.CoreV1().Endpoints(d.Namespace), endpoints)
	cause.At = history.Now()
	return cause, couldNot("write the Endpoints of "+s.object.Name, err)
}

// list starts the action of listing backends. It records them too, as no watch can tell what answers at their addresses.
func (s *Service) list(where string, backends model.Pods) history.Moment {
	cause := s.drill.Act(fmt.Sprintf("listing %d backends of %s %s", len(backends), s.object.Name, where))
	var sockets []model.Socket
	for _, port := range s.Current().Ports {
		sockets = append(sockets, model.Socket{Name: port.Name, Transport: port.Transport, Port: port.TargetPort})
	}
	s.written = nil
	for _, backend := range backends {
		for _, family := range s.drill.Cluster.Families() {
			s.written = append(s.written, model.Endpoint{Pod: backend, Family: family, Sockets: sockets, Ready: true, Serving: true})
		}
	}
	s.drill.Recorder.AddEvent(history.Event{Kind: history.Change, Service: new(s.Current())})
	return cause
}

// writer is the typed client of one kind of object.
type writer[Object any] interface {
	Create(context.Context, Object, metav1.CreateOptions) (Object, error)
	Update(context.Context, Object, metav1.UpdateOptions) (Object, error)
}

// put creates an object, or replaces the one that has its name.
func put[Object any](ctx context.Context, objects writer[Object], object Object) error {
	_, err := objects.Create(ctx, object, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		_, err = objects.Update(ctx, object, metav1.UpdateOptions{})
	}
	return err
}
