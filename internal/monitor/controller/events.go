package controller

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"

	"github.com/netdrill/netdrill/internal/monitor/health"
)

const (
	announceEvery = 2 * time.Second
	// silenceWorthAnEvent outlasts an agent's own restart.
	silenceWorthAnEvent = 2 * time.Minute
	// repeatEvery keeps a warning on its node, as the API server drops an Event after an hour.
	repeatEvery = 30 * time.Minute
)

// reasons are those of the Events.
var reasons = map[health.State]string{
	health.Stale: "ServiceProxyStale", health.Broken: "ServiceNetworkBroken", health.Silent: "NetdrillAgentSilent",
	health.Healthy: "ServiceNetworkHealthy",
}

// announce puts an Event on each node that is found at fault, and another when it is healthy again.
func announce(ctx context.Context, client kubernetes.Interface, namespace string, v view, status func() health.Status) {
	broadcaster := record.NewBroadcaster(record.WithContext(ctx))
	broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: client.CoreV1().Events("")})
	recorder := broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: Name})
	warned := warnings{}
	for tick := time.Tick(announceEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		for _, news := range warned.update(status(), time.Now()) {
			slog.Info("found a node "+string(news.State), "node", news.Name, "detail", news.Detail)
			kind, text := corev1.EventTypeWarning, fmt.Sprintf("The node is %s: %s", news.State, news.Detail)
			if news.State == health.Healthy {
				kind = corev1.EventTypeNormal
				text = "The node follows changes to Services again"
			}
			if node, err := v.nodes.Get(news.Name); err == nil {
				recorder.AnnotatedEventf(node, map[string]string{OwnerLabel: namespace}, kind, reasons[news.State], "%s", text)
			}
		}
	}
}

// warnings are those that stand, by node.
type warnings map[string]warning

type warning struct {
	state health.State
	at    time.Time
}

// update returns the nodes that are due an Event.
func (w *warnings) update(status health.Status, now time.Time) (due []health.NodeStatus) {
	standing := warnings{}
	for _, node := range status.Nodes {
		last, warned := (*w)[node.Name]
		seenFor := node.Seconds - status.AgeSeconds // where rounds are long, one lost report must not pass for minutes of silence
		atFault := node.State == health.Stale || node.State == health.Broken ||
			node.State == health.Silent && seenFor >= silenceWorthAnEvent.Seconds()
		switch {
		case atFault && (last.state != node.State || now.Sub(last.at) >= repeatEvery):
			due = append(due, node)
			standing[node.Name] = warning{node.State, now}
		case warned && node.State == health.Healthy:
			due = append(due, node)
		case warned:
			standing[node.Name] = last
		}
	}
	*w = standing
	return due
}
