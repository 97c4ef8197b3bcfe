package existing

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

// askedAtOnce bounds the requests that learning the nodes' addresses has open at the API server.
const askedAtOnce = 16

// learnFamilies gives a cluster its other IP family too, if every node and client has that.
func learnFamilies(c *cluster.Cluster, clients []corev1.Pod) error {
	main := c.MainFamily()
	dual := !slices.ContainsFunc(c.Nodes, func(node cluster.Node) bool { return !node.IPv6.IsValid() })
	for _, pod := range clients {
		addresses := cluster.PodAddresses(&pod)
		switch {
		case pod.Spec.HostNetwork:
		case !main.First(addresses...).IsValid():
			return fmt.Errorf("the pods on %s have no %s address", pod.Spec.NodeName, main)
		case len(addresses) == 1:
			dual = false
		}
	}
	if dual {
		c.Profile.IPFamily = profile.Dual
		c.IPv6First = main == model.IPv6
	}
	return nil
}

// learnAddresses asks for every address from which each node may send, which the API does not list.
func learnAddresses(ctx context.Context, c *cluster.Cluster, clients []corev1.Pod) error {
	var asking errgroup.Group
	asking.SetLimit(askedAtOnce)
	names := c.NodeNames()
	for _, pod := range clients {
		// Its node may have had no room for the other client.
		if node := slices.Index(names, pod.Spec.NodeName); node >= 0 && pod.Spec.HostNetwork {
			asking.Go(func() error {
				description, err := describeClient(ctx, c, pod)
				c.Nodes[node].Addresses = description.Addresses
				return err
			})
		}
	}
	return asking.Wait()
}

func describeClient(ctx context.Context, c *cluster.Cluster, client corev1.Pod) (description wire.Description, err error) {
	ctx, cancel := cluster.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	text, err := kube.AgentPod{Namespace: client.Namespace, Name: client.Name}.Output(ctx, c, "describe")
	if err != nil {
		return description, fmt.Errorf("ask the client on %s for its addresses: %w", client.Spec.NodeName, err)
	}
	if json.Unmarshal([]byte(text), &description) != nil || description.Version != wire.Version {
		return description, fmt.Errorf("%s is not the agent of this netdrill; `netdrill agent-image` makes that", c.AgentImage)
	}
	return description, nil
}
