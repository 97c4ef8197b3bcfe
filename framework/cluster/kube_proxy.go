package cluster

import (
	"context"
	"fmt"
	"path"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
)

// KubeProxyChange edits kube-proxy's DaemonSet, and the container in it that runs the proxy.
type KubeProxyChange func(set *appsv1.DaemonSet, proxy *corev1.Container) error

// ChangeKubeProxy updates kube-proxy's DaemonSet, whoever deployed it.
func (c *Cluster) ChangeKubeProxy(ctx context.Context, change KubeProxyChange) error {
	api, err := c.API()
	if err != nil {
		return err
	}
	namespace, name := c.Profile.Proxy().Owner()
	daemonSets := api.AppsV1().DaemonSets(namespace)
	// The controller writes the DaemonSet's status often while its pods start.
	backOff := retry.DefaultRetry
	backOff.Steps = 50
	return retry.RetryOnConflict(backOff, func() error {
		set, err := daemonSets.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		containers := set.Spec.Template.Spec.Containers
		proxy := max(0, slices.IndexFunc(containers, runsKubeProxy))
		if err := change(set, &containers[proxy]); err != nil {
			return err
		}
		_, err = daemonSets.Update(ctx, set, metav1.UpdateOptions{})
		return err
	})
}

func runsKubeProxy(container corev1.Container) bool {
	return container.Name == "kube-proxy" || len(container.Command) > 0 && path.Base(container.Command[0]) == "kube-proxy"
}

// AwaitKubeProxyRollout returns once every node runs a pod of kube-proxy's DaemonSet as that is now.
func (c *Cluster) AwaitKubeProxyRollout(ctx context.Context) error {
	api, err := c.API()
	if err != nil {
		return err
	}
	namespace, name := c.Profile.Proxy().Owner()
	return Await(ctx, "every node to run the current kube-proxy", func(ctx context.Context) error {
		set, err := api.AppsV1().DaemonSets(namespace).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		done := min(set.Status.UpdatedNumberScheduled, set.Status.NumberAvailable)
		if set.Status.ObservedGeneration < set.Generation || int(done) < len(c.Nodes) {
			return fmt.Errorf("%d of %d do", done, len(c.Nodes))
		}
		return nil
	})
}
