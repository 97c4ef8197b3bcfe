package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
)

// WithLastWarning adds to an error the latest warning among some namespaces' events, if there is one. Only they say why
// a pod could not be created, or got no network.
func WithLastWarning(ctx context.Context, api *cluster.API, err error, namespaces ...string) error {
	if _, refused := errors.AsType[*RefusedError](err); err == nil || refused { // which is the last warning
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var events []corev1.Event
	for _, namespace := range namespaces {
		if listed, unlisted := api.CoreV1().Events(namespace).List(ctx, metav1.ListOptions{}); unlisted == nil { // err matters more
			events = append(events, listed.Items...)
		}
	}
	if warning := lastWarning(events); warning != "" {
		return fmt.Errorf("%w; the last warning: %s", err, warning)
	}
	return err
}

func lastWarning(events []corev1.Event) string {
	warnings := slices.DeleteFunc(events, func(event corev1.Event) bool { return event.Type != corev1.EventTypeWarning })
	if len(warnings) == 0 {
		return ""
	}
	last := slices.MaxFunc(warnings, func(a, b corev1.Event) int { return lastSeen(a).Compare(lastSeen(b)) })
	return fmt.Sprintf("%s of %s: %s", last.Reason, last.InvolvedObject.Name, last.Message)
}

// lastSeen reads both versions of the Events API: kubelet writes the old one, and the scheduler the new.
func lastSeen(event corev1.Event) time.Time {
	switch {
	case event.Series != nil:
		return event.Series.LastObservedTime.Time
	case !event.LastTimestamp.IsZero():
		return event.LastTimestamp.Time
	default:
		return event.EventTime.Time
	}
}
