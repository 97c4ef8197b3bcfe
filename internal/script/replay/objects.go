package replay

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

// balancerClass keeps any real balancer away from a script's Services. The outside host plays that part.
const balancerClass = "netdrill.test/steered"

func (p *play) applyService(ctx context.Context, written *corev1.Service) error {
	name := script.RefTo(written)
	namespace, err := p.namespace(ctx, name.Namespace)
	if err != nil {
		return err
	}
	service := written.DeepCopy()
	service.Namespace = namespace
	if err := p.localize(&service.Spec); err != nil {
		return err
	}
	services := p.api.CoreV1().Services(service.Namespace)
	if p.services[name] == nil {
		service, err = services.Create(ctx, service, metav1.CreateOptions{})
	} else {
		service, err = services.Update(ctx, service, metav1.UpdateOptions{})
	}
	if err == nil && service.Spec.Type == corev1.ServiceTypeLoadBalancer {
		service, err = p.balance(ctx, service, cmp.Or(written.Spec.LoadBalancerIP, name.String()))
	}
	if err != nil {
		return err
	}
	p.reduced[name] = p.reduced[name] || loses(p.services[name], service)
	p.services[name] = service
	p.selected[name] = p.selected[name] || len(service.Spec.Selector) > 0
	return nil
}

// balance gives a Service the external address that a name stands for, in each of its families.
func (p *play) balance(ctx context.Context, service *corev1.Service, name string) (*corev1.Service, error) {
	service.ResourceVersion = ""
	service.Status.LoadBalancer.Ingress = nil
	for _, family := range service.Spec.IPFamilies {
		address, err := p.externalAddress(name, model.Family(family))
		if err != nil {
			return nil, err
		}
		service.Status.LoadBalancer.Ingress = append(service.Status.LoadBalancer.Ingress, corev1.LoadBalancerIngress{IP: address.String()})
	}
	return p.api.CoreV1().Services(service.Namespace).UpdateStatus(ctx, service, metav1.UpdateOptions{})
}

func (p *play) deleteService(ctx context.Context, name script.Ref) error {
	namespace, err := p.namespace(ctx, name.Namespace)
	if err != nil {
		return err
	}
	delete(p.services, name)
	delete(p.reduced, name)
	return p.api.CoreV1().Services(namespace).Delete(ctx, name.Name, metav1.DeleteOptions{})
}

func (p *play) applySlice(ctx context.Context, written *discoveryv1.EndpointSlice) error {
	name := script.RefTo(written)
	namespace, err := p.namespace(ctx, name.Namespace)
	if err != nil {
		return err
	}
	slice := written.DeepCopy()
	slice.Namespace = namespace
	for _, endpoint := range slice.Endpoints {
		for i, text := range endpoint.Addresses {
			endpoint.Addresses[i], err = p.endpointAddress(ctx, text, model.Family(slice.AddressType))
			if err != nil {
				return err
			}
		}
	}
	slices := p.api.DiscoveryV1().EndpointSlices(slice.Namespace)
	if p.slices[name] == nil {
		slice, err = slices.Create(ctx, slice, metav1.CreateOptions{})
	} else {
		slice, err = slices.Update(ctx, slice, metav1.UpdateOptions{})
	}
	if err == nil {
		p.slices[name] = slice
	}
	return err
}

func (p *play) endpointAddress(ctx context.Context, text string, family model.Family) (string, error) {
	backend, refers := script.Referred(text)
	if !refers {
		return p.unroutedAddress(text)
	}
	address := func() netip.Addr { return family.First(p.pods[backend].Addresses()...) }
	if !address().IsValid() {
		if _, err := p.awaitBackends(ctx); err != nil {
			return "", err
		}
	}
	return address().String(), nil
}

func (p *play) deleteSlice(ctx context.Context, name script.Ref) error {
	namespace, err := p.namespace(ctx, name.Namespace)
	if err != nil {
		return err
	}
	delete(p.slices, name)
	return p.api.DiscoveryV1().EndpointSlices(namespace).Delete(ctx, name.Name, metav1.DeleteOptions{})
}

func (p *play) lostSelector(name script.Ref) bool {
	return p.selected[name] && len(p.services[name].Spec.Selector) == 0
}

// readAbandoned asks the cluster, as what such slices list depends on how soon its controllers saw each change.
func (p *play) readAbandoned(ctx context.Context) error {
	p.abandoned = nil
	for name, service := range p.services {
		if !p.lostSelector(name) {
			continue
		}
		owned := metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + service.Name}
		found, err := p.api.DiscoveryV1().EndpointSlices(service.Namespace).List(ctx, owned)
		if err != nil {
			return fmt.Errorf("reading the slices of %s: %w", name, err)
		}
		p.abandoned = append(p.abandoned, found.Items...)
	}
	return nil
}
