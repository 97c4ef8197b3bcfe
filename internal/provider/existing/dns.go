package existing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/pager"
	"k8s.io/utils/ptr"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
)

// findDNS works from what kubelet has told a client in a namespace. With an error, it returns what it has found.
func findDNS(ctx context.Context, api kubernetes.Interface, namespace string, told wire.Description) (dns cluster.DNS, err error) {
	for _, domain := range told.Search {
		if own, is := strings.CutPrefix(strings.TrimSuffix(domain, "."), namespace+".svc."); is {
			dns.Domain = model.Domain(own)
		}
	}
	if dns.Domain == "" {
		return dns, errors.New("its pods are given no domain of the cluster's to search")
	}
	service, err := dnsService(ctx, api, told.NameServer)
	if err != nil {
		return dns, err
	}
	dns.Address = netip.AddrPortFrom(model.ParseAddresses(service.Spec.ClusterIP)[0], cluster.DNSPort)
	if len(service.Spec.Selector) == 0 {
		return dns, fmt.Errorf("the Service %s/%s selects no pods", service.Namespace, service.Name)
	}
	dns.Namespace = service.Namespace
	dns.Selector = labels.Set(service.Spec.Selector).String()
	dns.ReplicaPort, err = replicaPort(ctx, api, service)
	return dns, err
}

// dnsService returns the Service at a name server's address. A cache on each node has none, and stands before the usual one.
func dnsService(ctx context.Context, api kubernetes.Interface, server netip.Addr) (*corev1.Service, error) {
	var own, usual *corev1.Service
	list := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return api.CoreV1().Services(metav1.NamespaceAll).List(ctx, options)
	})
	err := list.EachListItem(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
		switch service := object.(*corev1.Service); {
		case len(model.ParseAddresses(service.Spec.ClusterIP)) == 0:
		case slices.Contains(model.ParseAddresses(service.Spec.ClusterIPs...), server):
			own = service
		case service.Namespace == metav1.NamespaceSystem && service.Name == cluster.UsualDNSService:
			usual = service
		}
		return nil
	})
	if found := cmp.Or(own, usual); found != nil {
		return found, nil
	}
	return nil, cmp.Or(err, fmt.Errorf("no Service has the address of its pods' name server, %s", server))
}

// replicaPort reads the slices, as the Service may give that port only a name.
func replicaPort(ctx context.Context, api kubernetes.Interface, service *corev1.Service) (uint16, error) {
	i := slices.IndexFunc(service.Spec.Ports, func(port corev1.ServicePort) bool {
		return port.Port == cluster.DNSPort && port.Protocol == corev1.ProtocolUDP
	})
	own := metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + service.Name}
	listed, err := api.DiscoveryV1().EndpointSlices(service.Namespace).List(ctx, own)
	if err != nil {
		return 0, err
	}
	for _, slice := range listed.Items {
		for _, port := range slice.Ports {
			if i >= 0 && ptr.Deref(port.Name, "") == service.Spec.Ports[i].Name && port.Port != nil {
				return uint16(*port.Port), nil
			}
		}
	}
	return 0, fmt.Errorf("the Service %s/%s has no endpoint for UDP port %d", service.Namespace, service.Name, cluster.DNSPort)
}
