package replay

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

// balancerClass keeps any real balancer away from a script's Services. The outside host plays that part.
const balancerClass = "netdrill.test/steered"

func (p *play) applyService(ctx context.Context, written *corev1.Service) error {
	service := written.DeepCopy()
	name, err := p.relocate(ctx, service)
	if err != nil {
		return err
	}
	if err := p.localize(&service.Spec); err != nil {
		return err
	}
	before := p.services[name]
	if err := put(ctx, p, p.services, name, service); err != nil {
		return err
	}
	if service.Spec.Type == corev1.ServiceTypeLoadBalancer {
		if err := p.balance(ctx, service, written); err != nil {
			return err
		}
	}
	p.reduced[name] = p.reduced[name] || loses(before, service)
	p.writes++
	p.applied[name] = p.writes
	if len(service.Spec.Selector) > 0 {
		p.selected[name] = true
		delete(p.endpoints, name)
	}
	return nil
}

// balance gives a Service an external address in each of its families, unless it was written with only a balancer's name.
func (p *play) balance(ctx context.Context, service, written *corev1.Service) error {
	service.ResourceVersion = ""
	service.Status.LoadBalancer = written.Status.LoadBalancer
	var mode *corev1.LoadBalancerIPMode
	if len(script.ProxyAddresses(written)) > 0 {
		mode = new(corev1.LoadBalancerIPModeProxy)
	}
	if mode != nil || len(written.Status.LoadBalancer.Ingress) == 0 {
		service.Status.LoadBalancer.Ingress = nil
		for _, family := range service.Spec.IPFamilies {
			address, err := p.externalAddress(cmp.Or(written.Spec.LoadBalancerIP, script.RefTo(written).String()), model.Family(family))
			if err != nil {
				return err
			}
			service.Status.LoadBalancer.Ingress = append(service.Status.LoadBalancer.Ingress, corev1.LoadBalancerIngress{IP: address.String(), IPMode: mode})
		}
	}
	return p.objects.Status().Update(ctx, service)
}

func (p *play) deleteService(ctx context.Context, name script.Ref) error {
	namespace, err := p.namespace(ctx, name.Namespace)
	if err != nil {
		return err
	}
	delete(p.services, name)
	delete(p.endpoints, name)
	delete(p.reduced, name)
	delete(p.rezoned, name)
	return p.api.CoreV1().Services(namespace).Delete(ctx, name.Name, metav1.DeleteOptions{})
}

func (p *play) applySlice(ctx context.Context, written *discoveryv1.EndpointSlice) error {
	slice := written.DeepCopy()
	name, err := p.relocate(ctx, slice)
	if err != nil {
		return err
	}
	for _, endpoint := range slice.Endpoints {
		for i, text := range endpoint.Addresses {
			endpoint.Addresses[i], err = p.endpointAddress(ctx, text, model.Family(slice.AddressType))
			if err != nil {
				return err
			}
		}
	}
	return put(ctx, p, p.slices, name, slice)
}

func (p *play) applyEndpoints(ctx context.Context, written *script.Endpoints) error {
	endpoints := written.DeepCopy()
	name, err := p.relocate(ctx, endpoints)
	if err != nil {
		return err
	}
	for _, subset := range endpoints.Subsets {
		for _, addresses := range [][]corev1.EndpointAddress{subset.Addresses, subset.NotReadyAddresses} {
			for i, address := range addresses {
				addresses[i].IP, err = p.endpointAddress(ctx, address.IP, p.world.FamilyOf(address.IP))
				if err != nil {
					return err
				}
			}
		}
	}
	// An update of this kind also creates. They may be there already, from when their Service had a selector.
	err = p.objects.Update(ctx, endpoints)
	if err == nil {
		p.endpoints[name] = endpoints
		p.mirrored[name] = true
	}
	return err
}

// put creates or replaces an object, and keeps what the API server made of it.
func put[Object client.Object](ctx context.Context, p *play, kept map[script.Ref]Object, name script.Ref, object Object) (err error) {
	if _, exists := kept[name]; exists {
		err = p.objects.Update(ctx, object)
	} else {
		err = p.objects.Create(ctx, object)
	}
	if err == nil {
		kept[name] = object
	}
	return err
}

// discard deletes an object that was kept.
func discard[Object client.Object](ctx context.Context, p *play, kept map[script.Ref]Object, name script.Ref) error {
	object, exists := kept[name]
	if !exists { // the API server refused to create it
		return apierrors.NewNotFound(schema.GroupResource{}, name.String())
	}
	delete(kept, name)
	return p.objects.Delete(ctx, object)
}

func (p *play) endpointAddress(ctx context.Context, text string, family model.Family) (string, error) {
	backend, refers := script.Referred(text)
	if !refers {
		return p.unroutedAddress(text)
	}
	if len(p.pods[backend].Addresses()) == 0 {
		if _, err := p.awaitBackends(ctx); err != nil {
			return "", err
		}
	}
	pod, err := p.podOf(ctx, backend)
	return family.First(pod.Addresses()...).String(), err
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
