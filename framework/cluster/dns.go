package cluster

import (
	"context"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const dnsPort = 53

// DNSPods returns the ready replicas of the cluster's DNS.
func (c *Cluster) DNSPods(ctx context.Context) ([]corev1.Pod, error) {
	return c.ReadyPods(ctx, metav1.NamespaceSystem, "k8s-app=kube-dns")
}

// DNSReplicas returns the address of each.
func (c *Cluster) DNSReplicas(ctx context.Context) ([]netip.AddrPort, error) {
	pods, err := c.DNSPods(ctx)
	if err != nil {
		return nil, err
	}
	replicas := make([]netip.AddrPort, len(pods))
	for i, pod := range pods {
		address, err := netip.ParseAddr(pod.Status.PodIP)
		if err != nil {
			return nil, err
		}
		replicas[i] = netip.AddrPortFrom(address, dnsPort)
	}
	return replicas, nil
}

// DNSService returns the address that pods are given as their name server.
func (c *Cluster) DNSService(ctx context.Context) (netip.AddrPort, error) {
	return c.serviceAddress(ctx, metav1.NamespaceSystem, "kube-dns")
}

// DNSServers returns every address at which the cluster's DNS answers: each replica's, and then its Service's.
func (c *Cluster) DNSServers(ctx context.Context) ([]netip.AddrPort, error) {
	replicas, err := c.DNSReplicas(ctx)
	if err != nil {
		return nil, err
	}
	service, err := c.DNSService(ctx)
	return append(replicas, service), err
}
