package existing

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/e2e-framework/klient/decoder"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/clients"
	"github.com/netdrill/netdrill/internal/health"
	"github.com/netdrill/netdrill/internal/manifest"
	"github.com/netdrill/netdrill/internal/podexec"
	"github.com/netdrill/netdrill/internal/wire"
)

// Enter starts the resident clients, and completes the cluster's description with what they see.
func Enter(ctx context.Context, c *cluster.Cluster) error {
	api, err := c.API()
	if err != nil {
		return err
	}
	residents, err := clients.Manifest(c.AgentImage, clients.Placement{Nodes: c.NodeNames(), Guest: true})
	if err != nil {
		return err
	}
	// No lesser level admits a pod in its node's network.
	labels := map[string]string{health.RunLabel: c.Name, health.PodSecurityLabel: "privileged"}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.ClientNamespace(), Labels: labels}}
	if _, err := api.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); err != nil {
		return err
	}
	if err := manifest.Create(ctx, api, residents, decoder.MutateNamespace(namespace.Name)); err != nil {
		return err
	}
	pods, err := awaitClients(ctx, c, api)
	if err != nil {
		return err
	}
	c.Profile.IPFamily = profile.Dual
	for _, pod := range pods {
		if addresses := cluster.PodAddresses(&pod); pod.Spec.HostNetwork {
			err = askAddresses(ctx, c, pod)
		} else if !model.IPv6.First(addresses...).IsValid() {
			c.Profile.IPFamily = profile.IPv4
		} else if !model.IPv4.First(addresses...).IsValid() {
			err = fmt.Errorf("the pods on %s have no IPv4 address", pod.Spec.NodeName)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func awaitClients(ctx context.Context, c *cluster.Cluster, api *cluster.API) (ready []corev1.Pod, err error) {
	var hopeless error
	err = cluster.Await(ctx, "the clients", func(ctx context.Context) error {
		pods, err := api.CoreV1().Pods(c.ClientNamespace()).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(pods.Items, cannotStart); i >= 0 {
			pod := &pods.Items[i]
			hopeless = fmt.Errorf("%s cannot run the image %s: %s", pod.Spec.NodeName, c.AgentImage, cluster.WhyNotReady(pod))
			return nil
		}
		for _, pod := range pods.Items {
			if !cluster.PodReady(&pod) {
				return fmt.Errorf("%s is not ready: %s", pod.Name, cluster.WhyNotReady(&pod))
			}
		}
		if ready = pods.Items; len(ready) != clients.PerNode*len(c.Nodes) {
			return fmt.Errorf("%d of %d exist; does a policy refuse pods in their node's network?", len(ready), clients.PerNode*len(c.Nodes))
		}
		return nil
	})
	if hopeless != nil {
		return nil, hopeless
	}
	return ready, err
}

func cannotStart(pod corev1.Pod) bool {
	reasons := []string{"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "CrashLoopBackOff", "CreateContainerError", "RunContainerError"}
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(container corev1.ContainerStatus) bool {
		return container.State.Waiting != nil && slices.Contains(reasons, container.State.Waiting.Reason)
	})
}

// askAddresses learns every address from which a node may send, which the API does not list.
func askAddresses(ctx context.Context, c *cluster.Cluster, pod corev1.Pod) error {
	ctx, cancel := cluster.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	text, err := podexec.Agent{Namespace: pod.Namespace, Pod: pod.Name}.Output(ctx, c, "describe")
	if err != nil {
		return err
	}
	var description wire.Description
	if json.Unmarshal([]byte(text), &description) != nil || description.Version != wire.Version {
		return fmt.Errorf("%s is not the agent of this netdrill; `netdrill agent-image` makes that", c.AgentImage)
	}
	for i := range c.Nodes {
		if c.Nodes[i].Name == pod.Spec.NodeName {
			c.Nodes[i].Addresses = description.Addresses
		}
	}
	return nil
}

// Leave removes the run's namespaces, and waits until they are gone.
func Leave(ctx context.Context, c *cluster.Cluster) error {
	api, err := c.API()
	if err == nil {
		err = health.ClearScenarios(ctx, c)
	}
	if err == nil {
		err = cluster.Await(ctx, "the namespaces to go", func(ctx context.Context) error {
			left, err := api.CoreV1().Namespaces().List(ctx, metav1.ListOptions{LabelSelector: health.RunSelector(c)})
			if err == nil && len(left.Items) > 0 {
				return fmt.Errorf("%s is still there", left.Items[0].Name)
			}
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("%w; what is left has the label %s", err, health.RunSelector(c))
	}
	return nil
}
