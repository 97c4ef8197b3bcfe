package fault

import (
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
)

// BreakPodNetwork drops all that a node would forward to a pod. The node itself, and its proxy, stay healthy.
func BreakPodNetwork(node string) Fault {
	return dropToPods("breaking the pod network on "+node, node, "forward", "")
}

// BreakLocalPath drops what a node itself sends to its own pods, as kubelet's probes are. Others still reach them.
func BreakLocalPath(node string) Fault {
	return dropToPods("cutting "+node+" off from its own pods", node, "output", "metadata.name="+node)
}

// dropToPods drops, at a hook, what is bound for the pods of the nodes that a field selector picks.
func dropToPods(what, node, hook, selector string) Fault {
	return &filter{what: what, node: node, chains: func(ctx context.Context, c *cluster.Cluster, _ cluster.Node) (string, error) {
		api, err := c.API()
		if err != nil {
			return "", err
		}
		nodes, err := api.CoreV1().Nodes().List(ctx, metav1.ListOptions{FieldSelector: selector})
		if err != nil {
			return "", err
		}
		var subnets []string
		for _, node := range nodes.Items {
			subnets = append(subnets, node.Spec.PodCIDR)
		}
		return fmt.Sprintf("chain pods { type filter hook %s priority -10; ip daddr { %s } counter drop; }", hook, strings.Join(subnets, ", ")), nil
	}}
}
