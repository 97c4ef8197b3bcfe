package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/model"
)

// DNS says where a cluster's DNS is. The zero value is for one that is as kubeadm makes it.
type DNS struct {
	Domain model.Domain `json:"domain,omitempty"`
	// Address is that of its Service. Namespace and Selector pick its replicas, which answer at ReplicaPort.
	Address     netip.AddrPort `json:"address,omitzero"`
	Namespace   string         `json:"namespace,omitempty"`
	Selector    string         `json:"selector,omitempty"`
	ReplicaPort uint16         `json:"replicaPort,omitempty"`
}

// What kubeadm calls the DNS Service, and where any answers.
const (
	UsualDNSService = "kube-dns"
	DNSPort         = 53
)

// Replicas returns the namespace of its pods, and a selector for them.
func (d DNS) Replicas() (namespace, selector string) {
	return cmp.Or(d.Namespace, metav1.NamespaceSystem), cmp.Or(d.Selector, "k8s-app=kube-dns")
}

// DNSPods returns the ready replicas of the cluster's DNS.
func (c *Cluster) DNSPods(ctx context.Context) ([]corev1.Pod, error) {
	namespace, selector := c.DNS.Replicas()
	return c.ReadyPods(ctx, namespace, selector)
}

// DNSReplicas returns the address of each in a family.
func (c *Cluster) DNSReplicas(ctx context.Context, family model.Family) ([]netip.AddrPort, error) {
	pods, err := c.DNSPods(ctx)
	if err != nil {
		return nil, err
	}
	replicas := make([]netip.AddrPort, len(pods))
	for i, pod := range pods {
		replicas[i] = netip.AddrPortFrom(family.First(PodAddresses(&pod)...), cmp.Or(c.DNS.ReplicaPort, DNSPort))
		if !replicas[i].IsValid() {
			return nil, fmt.Errorf("%s has no %s address", pod.Name, family)
		}
	}
	return replicas, nil
}

// DNSService returns the address of the DNS Service. kubeadm gives it only the main family.
func (c *Cluster) DNSService(ctx context.Context) (netip.AddrPort, error) {
	if c.DNS.Address.IsValid() {
		return c.DNS.Address, nil
	}
	return c.serviceAddress(ctx, metav1.NamespaceSystem, UsualDNSService)
}
