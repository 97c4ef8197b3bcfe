package existing

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/e2e-framework/klient/decoder"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/internal/base/manifest"
)

// startClients starts the resident clients, and completes the cluster's description with what they see. A node that has no
// room for them becomes unprobed, unless the target names it.
func startClients(ctx context.Context, c *cluster.Cluster, t Target) error {
	api, err := c.API()
	if err != nil {
		return err
	}
	residents, err := clients.Manifest(c.AgentImage, clients.Placement{Nodes: c.NodeNames(), Guest: true})
	if err != nil {
		return err
	}
	// No lesser level admits a pod in its node's network.
	labels := map[string]string{kube.RunLabel: c.Name, kube.PodSecurityLabel: "privileged"}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.ClientNamespace, Labels: labels}}
	if _, err := api.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); err != nil {
		return err
	}
	if err := manifest.Create(ctx, api, residents, decoder.MutateNamespace(namespace.Name)); err != nil {
		return err
	}
	pods, err := awaitClients(ctx, c, api)
	if err != nil {
		return fmt.Errorf("%w; --nodes can leave a node out", err)
	}
	if err := leaveOut(c, lackingClients(c, pods), t.Nodes); err != nil {
		return err
	}
	return learnAddresses(ctx, c, pods)
}

// awaitClients returns the clients that are ready, once no more can be.
func awaitClients(ctx context.Context, c *cluster.Cluster, api *cluster.API) ([]corev1.Pod, error) {
	var pods []corev1.Pod
	var hopeless error
	err := cluster.Await(ctx, "the clients", func(ctx context.Context) error {
		list, err := api.CoreV1().Pods(c.ClientNamespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		pods = list.Items
		if i := slices.IndexFunc(pods, cannotStart); i >= 0 {
			hopeless = fmt.Errorf("%s cannot run the image %s: %s", pods[i].Spec.NodeName, c.AgentImage, cluster.WhyNotReady(&pods[i]))
			return nil
		}
		return clientsSettled(pods, len(c.Nodes))
	})
	return slices.DeleteFunc(pods, unschedulable), cmp.Or(hopeless, err)
}

// clientsSettled returns nil if every node's clients exist, and each is ready or has been refused by the scheduler.
// One that has a node and does not start is never passed over, as that node's network may be what is broken.
func clientsSettled(pods []corev1.Pod, nodes int) error {
	for _, pod := range pods {
		if !cluster.PodReady(&pod) && !unschedulable(pod) {
			return fmt.Errorf("%s on %s is not ready: %s", pod.Name, cmp.Or(pod.Spec.NodeName, "no node"), cluster.WhyNotReady(&pod))
		}
	}
	if want := clients.PerNode * nodes; len(pods) != want {
		return fmt.Errorf("%d of %d exist, so a policy may refuse pods in their node's network", len(pods), want)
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
		if count[node.Name] < clients.PerNode {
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

func cannotStart(pod corev1.Pod) bool {
	reasons := []string{"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "CrashLoopBackOff", "CreateContainerError", "RunContainerError"}
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(container corev1.ContainerStatus) bool {
		return container.State.Waiting != nil && slices.Contains(reasons, container.State.Waiting.Reason)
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
