package cluster

import (
	"context"
	"fmt"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/model"
)

const dnsPort = 53

// DNSPods returns the ready replicas of the cluster's DNS.
func (c *Cluster) DNSPods(ctx context.Context) ([]corev1.Pod, error) {
	return c.ReadyPods(ctx, metav1.NamespaceSystem, "k8s-app=kube-dns")
}

// DNSReplicas returns the address of each in a family.
func (c *Cluster) DNSReplicas(ctx context.Context, family model.Family) ([]netip.AddrPort, error) {
	pods, err := c.DNSPods(ctx)
	if err != nil {
		return nil, err
	}
	replicas := make([]netip.AddrPort, len(pods))
	for i, pod := range pods {
		replicas[i] = netip.AddrPortFrom(family.First(PodAddresses(&pod)...), dnsPort)
		if !replicas[i].IsValid() {
			return nil, fmt.Errorf("%s has no %s address", pod.Name, family)
		}
	}
	return replicas, nil
}

// DNSService returns the address that pods are given as their name server. kubeadm gives it only the main family.
func (c *Cluster) DNSService(ctx context.Context) (netip.AddrPort, error) {
	return c.serviceAddress(ctx, metav1.NamespaceSystem, "kube-dns")
}
