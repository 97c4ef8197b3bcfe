package controller

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// What the chart and the controller agree on.
const (
	// Name is that of the Lease and the Secret, and the source of the Events.
	Name = "netdrill-monitor"
	// OwnerLabel marks all that belongs to a monitor, with its namespace.
	OwnerLabel     = "netdrill.monitor"
	ComponentLabel = "app.kubernetes.io/component"
	// SlotLabel tells the backends apart. Each has a Deployment of its own, so no pod has to be labelled or made for a move.
	SlotLabel = "netdrill.slot"

	// Port is where the controller serves /metrics, /healthz and StatusPath.
	Port       = 9780
	StatusPath = "/status"
	// AgentPort is where agents take orders.
	AgentPort = 9781
	// A backend answers TCP and UDP at CanaryPorts ports, from FirstCanaryPort on. A Service has each once, and is then replaced.
	FirstCanaryPort = 7000
	CanaryPorts     = 20
)

// The values of ComponentLabel.
const (
	ControllerComponent = "controller"
	BackendComponent    = "backend"
	PodAgentComponent   = "agent"
	NodeAgentComponent  = "node-agent"
	CanaryComponent     = "canary"
)

const (
	// shortestWatch is the time past the deadline in which an agent can make its probes without hurry.
	shortestWatch   = 5 * time.Second
	longestInterval = 5 * time.Minute
	// mostWatched leaves room for each to have several ports, in both families.
	mostWatched = 20
)

// Settings are those of the chart's values that the controller needs.
type Settings struct {
	Interval    metav1.Duration `json:"interval"`
	Deadline    metav1.Duration `json:"deadline"`
	StaleAfter  metav1.Duration `json:"staleAfter"`
	Watch       []string        `json:"watch"`
	HostNetwork bool            `json:"hostNetwork"`
	Agent       Placement       `json:"agent"`
}

// Placement says which nodes have agents.
type Placement struct {
	NodeSelector map[string]string   `json:"nodeSelector"`
	Tolerations  []corev1.Toleration `json:"tolerations"`
}

// Check returns the first mistake in the settings.
func (s Settings) Check() error {
	interval, deadline := s.Interval.Duration, s.Deadline.Duration
	switch {
	case deadline < time.Second:
		return fmt.Errorf("the deadline is %s, and must be at least 1s", deadline)
	case interval < deadline+shortestWatch || interval > longestInterval:
		return fmt.Errorf("the interval is %s; with a deadline of %s it must be from %s to %s", interval, deadline, deadline+shortestWatch, longestInterval)
	case s.StaleAfter.Duration < deadline:
		return fmt.Errorf("staleAfter is %s, and must be at least the deadline, %s", s.StaleAfter.Duration, deadline)
	case len(s.Watch) > mostWatched:
		return fmt.Errorf("%d Services are to be watched, and the most is %d", len(s.Watch), mostWatched)
	}
	for _, watched := range s.Watch {
		namespace, name, _ := strings.Cut(watched, "/")
		if len(validation.IsDNS1123Label(namespace)) > 0 || len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("cannot watch %q: write a Service as namespace/name, in lower case", watched)
		}
	}
	return nil
}

// agents returns the components that each node should run.
func (s Settings) agents() []string {
	if s.HostNetwork {
		return []string{PodAgentComponent, NodeAgentComponent}
	}
	return []string{PodAgentComponent}
}
