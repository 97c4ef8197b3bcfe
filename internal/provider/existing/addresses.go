package existing

import (
	"context"
	"encoding/json"
	"errors"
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

// learnAddresses completes a cluster with its IP families and its nodes' addresses, as its ready clients have them.
func learnAddresses(ctx context.Context, c *cluster.Cluster, clients []corev1.Pod) error {
	var asking errgroup.Group
	asking.SetLimit(askedAtOnce)
	c.Profile.IPFamily = profile.Dual
	names := c.NodeNames()
	for _, pod := range clients {
		node := slices.Index(names, pod.Spec.NodeName)
		addresses := cluster.PodAddresses(&pod)
		switch {
		case node < 0: // its node had no room for the other client
		case pod.Spec.HostNetwork:
			asking.Go(func() error { return askAddresses(ctx, c, pod, &c.Nodes[node]) })
		case !model.IPv6.First(addresses...).IsValid():
			c.Profile.IPFamily = profile.IPv4
		case !model.IPv4.First(addresses...).IsValid():
			return errors.Join(fmt.Errorf("the pods on %s have no IPv4 address", pod.Spec.NodeName), asking.Wait())
		}
	}
	return asking.Wait()
}

// askAddresses learns every address from which a node may send, which the API does not list.
func askAddresses(ctx context.Context, c *cluster.Cluster, client corev1.Pod, node *cluster.Node) error {
	ctx, cancel := cluster.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	text, err := kube.AgentPod{Namespace: client.Namespace, Name: client.Name}.Output(ctx, c, "describe")
	if err != nil {
		return fmt.Errorf("ask the client on %s for its addresses: %w", node.Name, err)
	}
	var description wire.Description
	if json.Unmarshal([]byte(text), &description) != nil || description.Version != wire.Version {
		return fmt.Errorf("%s is not the agent of this netdrill; `netdrill agent-image` makes that", c.AgentImage)
	}
	node.Addresses = description.Addresses
	return nil
}
