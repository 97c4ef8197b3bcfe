package fault

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
)

// proxyPID returns the process id of a node's service proxy. A node sees only its own processes.
func proxyPID(ctx context.Context, node cluster.Node) (string, error) {
	pid, err := node.Run(ctx, "pgrep", "--exact", "--oldest", "kube-proxy")
	if err != nil {
		return "", fmt.Errorf("find kube-proxy on %s: %w", node, err)
	}
	return pid, nil
}

// stopProxy deletes the pod of a node's proxy, and returns once that process is gone. Killing the process instead
// would put it into a back-off that grows from one scenario to the next.
func stopProxy(ctx context.Context, c *cluster.Cluster, node cluster.Node) error {
	api, err := c.API()
	if err != nil {
		return err
	}
	old, err := proxyPID(ctx, node)
	if err != nil {
		return err
	}
	pod := metav1.ListOptions{LabelSelector: "k8s-app=kube-proxy", FieldSelector: "spec.nodeName=" + node.Name}
	if err := api.CoreV1().Pods(metav1.NamespaceSystem).DeleteCollection(ctx, metav1.DeleteOptions{}, pod); err != nil {
		return err
	}
	return cluster.Await(ctx, "the proxy to exit", func(ctx context.Context) error {
		_, err := node.Shell(ctx, `[ ! -e /proc/"$1" ] || { echo it is running >&2; exit 1; }`, old)
		return err
	})
}

// awaitProxy returns once a node's proxy is running and has written its rules.
func awaitProxy(ctx context.Context, node cluster.Node) error {
	return cluster.Await(ctx, "the proxy to write its rules", func(ctx context.Context) error {
		metrics, err := node.Run(ctx, "curl", "--silent", "--show-error", "--noproxy", "*", "--max-time", "2", "http://127.0.0.1:10249/metrics")
		if err == nil && !hasSynced.MatchString(metrics) {
			return errors.New("it has not synced")
		}
		return err
	})
}

var hasSynced = regexp.MustCompile(`(?m)^kubeproxy_sync_proxy_rules_last_timestamp_seconds(\{ip_family="IPv4"\})? [1-9]`)
