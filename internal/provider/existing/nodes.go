package existing

import (
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/base/spelling"
)

const (
	// fewestBackendNodes is how many workers a scenario may count on.
	fewestBackendNodes = 2
	// mostBackendNodes keeps the paths from growing with the square of the nodes, each of which has clients.
	mostBackendNodes = 5
)

// Why a node is not probed.
const (
	notNamed    = "not in --nodes"
	notReady    = "not ready"
	notLinux    = "not Linux"
	unscheduled = "its clients cannot be scheduled"
)

// choose gives a cluster the nodes that are named, or else all that can run a client, and records why it lacks the rest.
func choose(c *cluster.Cluster, nodes []corev1.Node, named []string) error {
	var names []string
	for _, node := range nodes {
		names = append(names, node.Name)
		c.Nodes = append(c.Nodes, describe(&node, c.MainFamily()))
	}
	for _, name := range named {
		if !slices.Contains(names, name) && len(names) > 0 {
			return fmt.Errorf("there is no node %q; %s", name, spelling.Hint(name, names))
		}
	}
	var unprobed []cluster.UnprobedNode
	for _, node := range nodes {
		reason := whyUnfit(&node, c.MainFamily())
		if len(named) > 0 && !slices.Contains(named, node.Name) {
			reason = notNamed
		}
		if reason != "" {
			unprobed = append(unprobed, cluster.UnprobedNode{Name: node.Name, Reason: reason})
		}
	}
	return leaveOut(c, unprobed, named)
}

// leaveOut takes nodes out of a run, unless the user named one of them or too few would remain.
func leaveOut(c *cluster.Cluster, unprobed []cluster.UnprobedNode, named []string) error {
	for _, out := range unprobed {
		if slices.Contains(named, out.Name) {
			return fmt.Errorf("the node %s cannot be used: %s", out.Name, out.Reason)
		}
		c.Nodes = slices.DeleteFunc(c.Nodes, func(node cluster.Node) bool { return node.Name == out.Name })
		c.Unprobed = append(c.Unprobed, out)
	}
	if have := len(c.BackendNodes()); have < fewestBackendNodes {
		return fmt.Errorf("a run needs %d ready Linux nodes with an %s address, room for its pods and no taint, and has %d",
			fewestBackendNodes, c.MainFamily(), have)
	}
	return nil
}

func describe(node *corev1.Node, main model.Family) cluster.Node {
	addresses := internalAddresses(node)
	host := cluster.Host{Name: node.Name, Address: model.IPv4.First(addresses...), IPv6: model.IPv6.First(addresses...), Addresses: addresses}
	if !host.Address.IsValid() {
		host = cluster.Host{Name: node.Name, Address: host.IPv6, Addresses: addresses}
	}
	repels := func(taint corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	return cluster.Node{
		Host: host, Family: main, Zone: node.Labels[corev1.LabelTopologyZone],
		Tainted: node.Spec.Unschedulable || slices.ContainsFunc(node.Spec.Taints, repels),
	}
}

// whyUnfit says why a node cannot run a client, or returns "" if it can.
func whyUnfit(node *corev1.Node, main model.Family) string {
	switch {
	case cluster.NodeCondition(node).Status != corev1.ConditionTrue:
		return notReady
	case node.Status.NodeInfo.OperatingSystem != "linux":
		return notLinux
	case !main.First(internalAddresses(node)...).IsValid():
		return "no " + string(main) + " address"
	default:
		return ""
	}
}

func internalAddresses(node *corev1.Node) []netip.Addr {
	var addresses []netip.Addr
	for _, address := range node.Status.Addresses {
		if address.Type == corev1.NodeInternalIP {
			addresses = append(addresses, model.ParseAddresses(address.Address)...)
		}
	}
	return addresses
}
