package fault

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
)

// stopProxy deletes the pod of a node's proxy, and returns once that process is gone. Killing the process instead
// would put it into a back-off that grows from one scenario to the next.
func stopProxy(ctx context.Context, c *cluster.Cluster, node cluster.Node) error {
	api, err := c.API()
	if err != nil {
		return err
	}
	old, err := node.ProxyPID(ctx)
	if err != nil {
		return err
	}
	namespace, name := c.Profile.Proxy().Owner()
	owner, err := api.AppsV1().DaemonSets(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	pod := metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(owner.Spec.Selector), FieldSelector: "spec.nodeName=" + node.Name}
	if err := api.CoreV1().Pods(namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, pod); err != nil {
		return err
	}
	return cluster.Await(ctx, "the proxy to exit", func(ctx context.Context) error { return expectExited(ctx, node, old) })
}

func expectExited(ctx context.Context, node cluster.Node, pid string) error {
	_, err := node.Shell(ctx, `[ ! -e /proc/"$1" ] || { echo it is running >&2; exit 1; }`, pid)
	return err
}

// awaitProxy returns once a node's proxy is running and has written its rules. For kube-proxy, which has no
// readiness check, it goes by the metrics. For any other proxy it goes by the readiness of the node's pods.
func awaitProxy(ctx context.Context, c *cluster.Cluster, node cluster.Node) error {
	return cluster.Await(ctx, "the proxy to write its rules", func(ctx context.Context) error {
		if !c.Profile.HasKubeProxy() {
			if _, err := node.ProxyPID(ctx); err != nil {
				return err
			}
			return c.NodeReady(ctx, node.Name)
		}
		metrics, err := node.ProxyMetrics(ctx)
		if err != nil {
			return err
		}
		if synced, _ := metrics.Value(cluster.LastSync); synced <= 0 {
			return errors.New("it has not synced")
		}
		return nil
	})
}
