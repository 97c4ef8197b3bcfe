package existing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/internal/base/progress"
)

// startClients starts the resident clients, and completes the cluster's description with what they see. A node that has no
// room for them becomes unprobed, unless the target names it.
func startClients(ctx context.Context, log *progress.Log, c *cluster.Cluster, t Target) error {
	api, err := c.API()
	if err != nil {
		return err
	}
	if err := createClientNamespace(ctx, c, api); err != nil {
		return err
	}
	if err := createClients(ctx, c, api); err != nil {
		return err
	}
	if c.WithoutNodeClients != "" {
		log.Printf("it probes only from pods, as the API refuses clients in the nodes' own networks: %s", c.WithoutNodeClients)
	}
	pods, err := awaitClients(ctx, c, api)
	if err != nil {
		return fmt.Errorf("%w; --nodes can leave a node out", err)
	}
	if err := leaveOut(c, lackingClients(c, pods), t.Nodes); err != nil {
		return err
	}
	if err := errors.Join(learnFamilies(c, pods), learnAddresses(ctx, c, pods)); err != nil {
		return err
	}
	told, err := describeClient(ctx, c, pods[slices.IndexFunc(pods, func(pod corev1.Pod) bool { return !pod.Spec.HostNetwork })])
	if err != nil {
		return err
	}
	c.DNS, err = findDNS(ctx, api, c.ClientNamespace, told)
	if err != nil { // the scenarios that need it will be inconclusive, and the rest are worth playing
		log.Printf("warning: the cluster's DNS could not be found: %v", err)
	}
	if c.Profile.Name == defaultName {
		allowForCache(&c.Profile, readCorefile(ctx, api, c.DNS), c.DNS.Domain)
	}
	return nil
}

// clientsPerNode counts the one in a pod's network, and any in the node's.
func clientsPerNode(c *cluster.Cluster) int {
	if c.WithoutNodeClients != "" {
		return clients.PerNode - 1
	}
	return clients.PerNode
}

// awaitClients returns the clients that are ready, once no more can be.
func awaitClients(ctx context.Context, c *cluster.Cluster, api *cluster.API) ([]corev1.Pod, error) {
	var pods []corev1.Pod
	refusals := kube.NewRefusals(api, c.ClientNamespace)
	err := cluster.Await(ctx, "the clients", func(ctx context.Context) error {
		list, err := api.CoreV1().Pods(c.ClientNamespace).List(ctx, metav1.ListOptions{ResourceVersion: "0"}) // from its cache, as they may be thousands
		if err != nil {
			return err
		}
		pods = list.Items
		if i := slices.IndexFunc(pods, kube.CannotStart); i >= 0 {
			return cluster.Hopeless(fmt.Errorf("%s cannot run the image %s: %s", pods[i].Spec.NodeName, c.AgentImage, cluster.WhyNotReady(&pods[i])))
		}
		if err := refusals.Lasting(ctx); err != nil {
			return cluster.Hopeless(err)
		}
		return clientsSettled(pods, clientsPerNode(c)*len(c.Nodes))
	})
	return slices.DeleteFunc(pods, unschedulable), kube.WithLastWarning(ctx, api, err, c.ClientNamespace)
}

// clientsSettled returns nil if every node's clients exist, and each is ready or has been refused by the scheduler.
// One that has a node and does not start is never passed over, as that node's network may be what is broken.
func clientsSettled(pods []corev1.Pod, want int) error {
	for _, pod := range pods {
		if !cluster.PodReady(&pod) && !unschedulable(pod) {
			return fmt.Errorf("%s on %s is not ready: %s", pod.Name, cmp.Or(pod.Spec.NodeName, "no node"), cluster.WhyNotReady(&pod))
		}
	}
	if len(pods) != want {
		return fmt.Errorf("%d of %d exist", len(pods), want)
	}
	return nil
}

// lackingClients returns the nodes that do not have all their clients among the ready ones.
func lackingClients(c *cluster.Cluster, ready []corev1.Pod) []cluster.UnprobedNode {
	count := map[string]int{}
	for _, pod := range ready {
		count[pod.Spec.NodeName]++
	}
	var lacking []cluster.UnprobedNode
	for _, node := range c.Nodes {
		if count[node.Name] < clientsPerNode(c) {
			lacking = append(lacking, cluster.UnprobedNode{Name: node.Name, Reason: unscheduled})
		}
	}
	return lacking
}

func unschedulable(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable
	})
}

// removeNamespaces removes the run's namespaces, and waits until they are gone.
func removeNamespaces(ctx context.Context, c *cluster.Cluster) error {
	api, err := c.API()
	if err == nil {
		err = kube.ClearRun(ctx, c)
	}
	if err == nil {
		err = cluster.Await(ctx, "the namespaces to go", func(ctx context.Context) error {
			left, err := api.CoreV1().Namespaces().List(ctx, metav1.ListOptions{LabelSelector: kube.RunSelector(c)})
			if err == nil && len(left.Items) > 0 {
				return fmt.Errorf("%s is still there", left.Items[0].Name)
			}
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("%w; what is left has the label %s", err, kube.RunSelector(c))
	}
	return nil
}
