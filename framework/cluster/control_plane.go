package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// APIServerPort is where each control plane, and their balancer, serves the API.
const APIServerPort = 6443

// Leader returns the node whose controller manager is at work.
func (c *Cluster) Leader(ctx context.Context) (Node, error) {
	api, err := c.API()
	if err != nil {
		return Node{}, err
	}
	lease, err := api.CoordinationV1().Leases(metav1.NamespaceSystem).Get(ctx, "kube-controller-manager", metav1.GetOptions{})
	if err != nil {
		return Node{}, err
	}
	if lease.Spec.HolderIdentity == nil {
		return Node{}, errors.New("no controller manager leads")
	}
	hostname, _, _ := strings.Cut(*lease.Spec.HolderIdentity, "_")
	i := slices.IndexFunc(c.Nodes, func(node Node) bool { return node.Hostname == hostname })
	if i < 0 {
		return Node{}, fmt.Errorf("the leader, %s, is on no node", hostname)
	}
	return c.Nodes[i], nil
}

// APIService returns the address at which pods reach the API: kubernetes.default.
func (c *Cluster) APIService(ctx context.Context) (netip.AddrPort, error) {
	return c.serviceAddress(ctx, metav1.NamespaceDefault, "kubernetes")
}

func (c *Cluster) serviceAddress(ctx context.Context, namespace, name string) (netip.AddrPort, error) {
	api, err := c.API()
	if err != nil {
		return netip.AddrPort{}, err
	}
	service, err := api.CoreV1().Services(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return netip.AddrPort{}, err
	}
	address, err := netip.ParseAddr(service.Spec.ClusterIP)
	return netip.AddrPortFrom(address, uint16(service.Spec.Ports[0].Port)), err
}
