package cluster

import (
	"context"
	"fmt"
	"net/netip"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PodRoutesLaid returns nil if a node has a route of its own to each other node's pods, as kindnet gives it.
// kindnetd has no readiness probe, and may first look at the nodes 10 s after it starts.
func (c *Cluster) PodRoutesLaid(ctx context.Context, node Node) error {
	api, err := c.API()
	if err != nil {
		return err
	}
	nodes, err := api.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, other := range nodes.Items {
		if other.Name == node.Name {
			continue
		}
		for _, pods := range other.Spec.PodCIDRs {
			if err := node.hasRouteTo(ctx, pods); err != nil {
				return fmt.Errorf("%s to the pods of %s: %w", node, other.Name, err)
			}
		}
	}
	return nil
}

func (h Host) hasRouteTo(ctx context.Context, subnet string) error {
	prefix, err := netip.ParsePrefix(subnet)
	if err != nil {
		return err
	}
	family := "-4"
	if prefix.Addr().Is6() {
		family = "-6"
	}
	route, err := h.Run(ctx, "ip", family, "route", "show", "exact", subnet)
	if err == nil && route == "" {
		return fmt.Errorf("there is no route to %s", subnet)
	}
	return err
}
