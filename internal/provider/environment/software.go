package environment

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
)

// software returns the versions on the nodes that a run uses.
func software(ctx context.Context, c *cluster.Cluster) map[string]string {
	found := readings{}
	found.addNodes(ctx, c)
	return found.facts()
}

// digests returns those of the system's images, by name.
func digests(ctx context.Context, c *cluster.Cluster) map[string]string {
	found := readings{}
	namespaces := []string{metav1.NamespaceSystem, c.ClientNamespace}
	if c.Offers.Dedicated {
		namespaces = []string{metav1.NamespaceAll}
	}
	for _, namespace := range namespaces {
		pods, _ := c.ReadyPods(ctx, namespace, "") // an error leaves their images out
		for _, pod := range pods {
			for _, container := range pod.Status.ContainerStatuses {
				found.add(container.Image, container.ImageID[strings.LastIndex(container.ImageID, "@")+1:])
			}
		}
	}
	return found.facts()
}

func (r readings) addNodes(ctx context.Context, c *cluster.Cluster) {
	api, err := c.API()
	if err != nil {
		return
	}
	nodes, err := api.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return
	}
	used := c.NodeNames()
	for _, node := range nodes.Items {
		if slices.Contains(used, node.Name) {
			info := node.Status.NodeInfo
			r.add("kernel", info.KernelVersion)
			r.add("os", info.OSImage)
			r.add("architecture", info.Architecture)
			r.add("kubelet", info.KubeletVersion)
			r.add("containerRuntime", info.ContainerRuntimeVersion)
		}
	}
}
