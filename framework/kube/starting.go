package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/base/command"
)

// CannotStart reports whether a pod has a container that its node has failed to run.
func CannotStart(pod corev1.Pod) bool {
	reasons := []string{
		"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "CrashLoopBackOff", "CreateContainerError", "CreateContainerConfigError", "RunContainerError",
	}
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.ContainerStatuses, func(container corev1.ContainerStatus) bool {
		return container.State.Waiting != nil && slices.Contains(reasons, container.State.Waiting.Reason)
	})
}

// WhyNotStarted returns the last words of a container that has ended, or else what the pod waits for.
func WhyNotStarted(pod corev1.Pod) string {
	for _, container := range pod.Status.ContainerStatuses {
		if ended := container.LastTerminationState.Terminated; ended != nil && strings.TrimSpace(ended.Message) != "" {
			return command.Tail(ended.Message)
		}
	}
	return cluster.WhyNotReady(&pod)
}

const (
	// passingRefusal is how long a new namespace may refuse pods only because its service account or quota is not set up yet.
	passingRefusal = 5 * time.Second
	// refusalsReadEvery spares the API server, and costs a short wait no request at all.
	refusalsReadEvery = 2 * time.Second
)

// Refusals finds out whether the API refuses the pods of a namespace's workloads. Only their Events say so, and why.
type Refusals struct {
	api       *cluster.API
	namespace string
	lastRead  time.Time
	// since is when each workload that is still without its pods was first seen to be refused one.
	since map[corev1.ObjectReference]time.Time
}

// NewRefusals returns one that has seen none.
func NewRefusals(api *cluster.API, namespace string) *Refusals {
	return &Refusals{api: api, namespace: namespace, lastRead: time.Now()}
}

// Lasting returns the API's own words for a refusal that calls to it have seen to last. It is for calling while one waits
// for the pods, and leaves any other trouble to that wait.
func (r *Refusals) Lasting(ctx context.Context) error {
	if time.Since(r.lastRead) < refusalsReadEvery {
		return nil
	}
	r.lastRead = time.Now()
	events, err := r.api.CoreV1().Events(r.namespace).List(ctx, metav1.ListOptions{FieldSelector: "reason=FailedCreate"})
	if err != nil {
		return nil //nolint:nilerr // a user who may not read Events still gets the wait's own result
	}
	slices.SortFunc(events.Items, func(a, b corev1.Event) int { return lastSeen(b).Compare(lastSeen(a)) })
	since := map[corev1.ObjectReference]time.Time{}
	for _, event := range events.Items {
		workload := corev1.ObjectReference{Kind: event.InvolvedObject.Kind, Name: event.InvolvedObject.Name}
		if _, seen := since[workload]; seen || event.Reason != "FailedCreate" || !r.lacksPods(ctx, workload) {
			continue
		}
		since[workload] = cmp.Or(r.since[workload], time.Now())
		if time.Since(since[workload]) >= passingRefusal {
			return &RefusedError{Workload: workload.Name, Message: strings.TrimPrefix(event.Message, "Error creating: ")}
		}
	}
	r.since = since
	return nil
}

// lacksPods reports whether a workload wants pods and has none at all. An Event outlives the refusal that it tells of.
func (r *Refusals) lacksPods(ctx context.Context, workload corev1.ObjectReference) bool {
	switch apps := r.api.AppsV1(); workload.Kind {
	case "DaemonSet":
		set, err := apps.DaemonSets(r.namespace).Get(ctx, workload.Name, metav1.GetOptions{})
		return err == nil && set.Status.UpdatedNumberScheduled == 0
	case "ReplicaSet":
		set, err := apps.ReplicaSets(r.namespace).Get(ctx, workload.Name, metav1.GetOptions{})
		return err == nil && set.Status.Replicas == 0 && *set.Spec.Replicas > 0
	default:
		return false
	}
}

// RefusedError is the API's refusal of a workload's pods.
type RefusedError struct{ Workload, Message string }

func (e *RefusedError) Error() string {
	return fmt.Sprintf("the API refuses the pods of %s: %s", e.Workload, e.Message)
}
