package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/fixtures/clients"
)

// ScenarioNamespacePrefix starts the name of each scenario's namespace.
const ScenarioNamespacePrefix = "netdrill-"

// NodeReady returns nil if the API says that a node is ready and takes pods, and that all its pods are ready.
// Otherwise it says what is not. Only packets can show that the node really works.
func (c *Cluster) NodeReady(ctx context.Context, name string) error {
	return c.NodeReadySince(ctx, name, time.Time{})
}

// NodeReadySince is NodeReady for a node that restarted: it disbelieves containers that started before then.
func (c *Cluster) NodeReadySince(ctx context.Context, name string, restart time.Time) error {
	api, err := c.API()
	if err != nil {
		return err
	}
	node, err := api.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if status := NodeCondition(node); status.Status != corev1.ConditionTrue {
		return fmt.Errorf("node %s is not ready: %s", name, status.Message)
	}
	for _, taint := range node.Spec.Taints {
		if strings.HasPrefix(taint.Key, "node.kubernetes.io/") {
			return fmt.Errorf("node %s has the taint %s", name, taint.ToString())
		}
	}
	pods, err := api.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + name})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		if why := unsettled(&pod, restart); why != "" {
			return fmt.Errorf("pod %s/%s on %s %s", pod.Namespace, pod.Name, name, why)
		}
	}
	return nil
}

// unsettled says what a pod's node must still wait for, if anything.
func unsettled(pod *corev1.Pod, restart time.Time) string {
	const lingering = 10 * time.Minute
	ofScenario := strings.HasPrefix(pod.Namespace, ScenarioNamespacePrefix) && pod.Namespace != clients.Namespace
	switch {
	case ofScenario && (pod.DeletionTimestamp == nil || time.Until(pod.DeletionTimestamp.Time) > lingering):
		return "" // it is unready, or stays terminating, when its scenario wants it so
	case pod.DeletionTimestamp != nil:
		return "is still terminating"
	case pod.Status.Phase == corev1.PodSucceeded:
		return "" // a CNI's Job
	case !PodReady(pod):
		return "is not ready: " + WhyNotReady(pod)
	}
	for _, container := range pod.Status.ContainerStatuses {
		if running := container.State.Running; running == nil || running.StartedAt.Time.Before(restart.Truncate(time.Second)) {
			return "has not restarted"
		}
	}
	return ""
}

// NodeCondition returns a node's Ready condition.
func NodeCondition(node *corev1.Node) corev1.NodeCondition {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition
		}
	}
	return corev1.NodeCondition{Status: corev1.ConditionUnknown, Message: "it has not reported"}
}

// PodReady reports whether a pod's Ready condition is true.
func PodReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	})
}

// WhyNotReady returns the most specific reason that a pod's status gives.
func WhyNotReady(pod *corev1.Pod) string {
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := container.State.Waiting; waiting != nil {
			return strings.TrimSpace(waiting.Reason + " " + waiting.Message)
		}
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Status != corev1.ConditionTrue && condition.Message != "" {
			return condition.Message
		}
	}
	return string(pod.Status.Phase)
}

// ReadyPods returns the pods that match a label selector, are ready and are not terminating.
func (c *Cluster) ReadyPods(ctx context.Context, namespace, selector string) ([]corev1.Pod, error) {
	api, err := c.API()
	if err != nil {
		return nil, err
	}
	pods, err := api.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return !PodReady(&pod) || pod.DeletionTimestamp != nil }), nil
}

// LastHeartbeat returns when a node last renewed its lease.
func (c *Cluster) LastHeartbeat(ctx context.Context, node string) (time.Time, error) {
	api, err := c.API()
	if err != nil {
		return time.Time{}, err
	}
	lease, err := api.CoordinationV1().Leases(corev1.NamespaceNodeLease).Get(ctx, node, metav1.GetOptions{})
	if err != nil || lease.Spec.RenewTime == nil {
		return time.Time{}, err
	}
	return lease.Spec.RenewTime.Time, nil
}
