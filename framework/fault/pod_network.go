package fault

import (
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

func init() {
	declare(Declaration{
		Name:     "break-pod-network",
		Needs:    profile.NodeShell,
		Reach:    ItsPods,
		Recovery: programmingDeadline,
		OnNode:   BreakPodNetwork,
	})
	declare(Declaration{
		Name:     "break-local-path",
		Needs:    profile.NodeShell,
		Reach:    ItsPods,
		Recovery: programmingDeadline,
		OnNode:   BreakLocalPath,
	})
}

// BreakPodNetwork drops all that a node would forward to a pod. The node itself, and its proxy, stay healthy.
func BreakPodNetwork(node string) Fault {
	return &filter{
		what:   "breaking the pod network on " + node,
		node:   node,
		breaks: history.WholeNode,
		chains: dropForwardedToPods,
	}
}

func dropForwardedToPods(_ context.Context, c *cluster.Cluster, _ cluster.Node) (string, error) {
	// What eBPF forwards meets netfilter only once it is wrapped, in VXLAN or Geneve.
	const overlay = "chain overlay { type filter hook postrouting priority -10; udp dport { 4789, 6081, 8472 } counter drop; }"
	subnets := map[model.Family][]string{}
	for _, family := range c.Families() {
		subnets[family] = []string{c.Profile.PodSubnet(family).String()}
	}
	return dropTo("forward", subnets) + overlay, nil
}

// BreakLocalPath drops what a node itself sends to the pods that it has, as kubelet's probes are. Others still reach them.
func BreakLocalPath(node string) Fault {
	return &filter{
		what:   "cutting " + node + " off from its own pods",
		node:   node,
		breaks: history.WholeNode,
		chains: dropToOwnPods,
	}
}

// dropToOwnPods lists the pods, as not every CNI takes their addresses from the node's podCIDR.
func dropToOwnPods(ctx context.Context, c *cluster.Cluster, node cluster.Node) (string, error) {
	api, err := c.API()
	if err != nil {
		return "", err
	}
	pods, err := api.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + node.Name})
	if err != nil {
		return "", err
	}
	addresses := map[model.Family][]string{}
	for _, pod := range pods.Items {
		if pod.Spec.HostNetwork {
			continue
		}
		for _, address := range cluster.PodAddresses(&pod) {
			family := model.FamilyOf(address)
			addresses[family] = append(addresses[family], address.String())
		}
	}
	return dropTo("output", addresses), nil
}

// dropTo returns a chain that drops packets to some destinations. It lets IPv6 neighbour discovery pass, just as ARP does.
func dropTo(hook string, destinations map[model.Family][]string) string {
	rules := []string{"icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert } accept;"}
	for family, addresses := range destinations {
		rules = append(rules, fmt.Sprintf("%s daddr { %s } counter drop;", family.Netfilter(), strings.Join(addresses, ", ")))
	}
	return fmt.Sprintf("chain pods { type filter hook %s priority -10; %s }\n", hook, strings.Join(rules, " "))
}
