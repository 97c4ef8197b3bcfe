package existing

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/spelling"
)

// The paths between nodes grow with the square of their number, so a run uses few unless it is told which.
const fewestNodes, usualNodes = 2, 3

// choose returns the nodes that are named, or else the first few that can take a pod.
func choose(nodes []corev1.Node, named []string) (chosen []cluster.Node, err error) {
	var names []string
	for _, node := range nodes {
		names = append(names, node.Name)
		described, unfit := describe(&node)
		switch wanted := slices.Contains(named, node.Name); {
		case wanted && unfit != nil:
			return nil, fmt.Errorf("the node %s cannot be used: %w", node.Name, unfit)
		case wanted, len(named) == 0 && unfit == nil && len(chosen) < usualNodes:
			chosen = append(chosen, described)
		}
	}
	for _, name := range named {
		if !slices.Contains(names, name) && len(names) > 0 {
			return nil, fmt.Errorf("there is no node %q; %s", name, spelling.Hint(name, names))
		}
	}
	if len(chosen) < fewestNodes {
		return nil, fmt.Errorf("a run needs %d ready Linux nodes with an IPv4 address and no taint, and has %d", fewestNodes, len(chosen))
	}
	return chosen, nil
}

func describe(node *corev1.Node) (cluster.Node, error) {
	var addresses []netip.Addr
	for _, address := range node.Status.Addresses {
		if address.Type == corev1.NodeInternalIP {
			addresses = append(addresses, cluster.Addresses(address.Address)...)
		}
	}
	described := cluster.Node{Host: cluster.Host{Name: node.Name, Address: model.IPv4.First(addresses...), IPv6: model.IPv6.First(addresses...)}}
	taint := slices.IndexFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule })
	switch {
	case cluster.NodeCondition(node).Status != corev1.ConditionTrue:
		return described, errors.New("it is not ready")
	case taint >= 0:
		return described, fmt.Errorf("it has the taint %s", node.Spec.Taints[taint].ToString())
	case node.Status.NodeInfo.OperatingSystem != "linux":
		return described, errors.New("it does not run Linux")
	case !described.Address.IsValid():
		return described, errors.New("it has no IPv4 address")
	default:
		return described, nil
	}
}
