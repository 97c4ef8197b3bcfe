package controller

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/monitor/health"
)

const (
	// JoinTime is how long a node that has become ready gets to start its agent.
	JoinTime = 2 * time.Minute
	// bootTime is how long a new node may take to become ready, before it counts as down.
	bootTime = 10 * time.Minute
)

// drainTaints are how autoscalers mark a node that they are emptying, without cordoning it.
var drainTaints = []string{"ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted"}

// member is a node, and its agents.
type member struct {
	health.Node

	agents model.Pods
	// lacking says why an agent that it should have cannot be asked, if one cannot.
	lacking string
}

func (v view) members(settings Settings, now time.Time) []member {
	type place struct{ node, component string }
	pods := map[place]*corev1.Pod{}
	for _, component := range settings.agents() {
		for _, pod := range v.live(component) {
			pods[place{pod.Spec.NodeName, component}] = pod
		}
	}
	nodes, _ := v.nodes.List(labels.Everything()) // a cache's list cannot fail
	members := make([]member, len(nodes))
	for i, node := range nodes {
		m := member{Node: health.Node{Name: node.Name, Excuse: excuse(node, now), Ready: readiness(node).Status == corev1.ConditionTrue}}
		for _, component := range settings.agents() {
			pod := pods[place{node.Name, component}]
			if why := whyNotRunning(pod); why != "" {
				m.lacking = "its " + component + " " + why
			} else {
				m.agents = append(m.agents, describePod(pod))
			}
		}
		// An agent stays on a node that is tainted after it came.
		if pods[place{node.Name, PodAgentComponent}] == nil && !settings.Agent.admits(node) {
			m.Excuse = health.Excluded
			m.lacking = "the agents' node selector or tolerations leave it out"
		}
		members[i] = m
	}
	return members
}

func whyNotRunning(pod *corev1.Pod) string {
	if pod == nil {
		return "has no pod there"
	}
	for _, container := range pod.Status.ContainerStatuses {
		switch {
		case ptr.Deref(container.Started, false) && len(pod.Status.PodIPs) > 0: // its startup probe has seen it listen
			return ""
		case container.State.Running != nil:
			return "is starting"
		case container.State.Waiting != nil:
			return "is not running: " + container.State.Waiting.Reason
		}
	}
	return "is not running"
}

func excuse(node *corev1.Node, now time.Time) health.State {
	ready := readiness(node)
	marksDrain := func(taint corev1.Taint) bool { return slices.Contains(drainTaints, taint.Key) }
	switch {
	case ready.Status == corev1.ConditionFalse && now.Sub(node.CreationTimestamp.Time) < bootTime:
		return health.Joining
	case ready.Status != corev1.ConditionTrue:
		return health.Down
	case node.Spec.Unschedulable, node.DeletionTimestamp != nil, slices.ContainsFunc(node.Spec.Taints, marksDrain):
		return health.Draining
	case now.Sub(ready.LastTransitionTime.Time).Abs() < JoinTime: // a node's wrong clock must not excuse it for long
		return health.Joining
	default:
		return ""
	}
}

// readiness takes a node that has yet to report for unready.
func readiness(node *corev1.Node) (ready corev1.NodeCondition) {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			ready = condition
		}
	}
	ready.Status = cmp.Or(ready.Status, corev1.ConditionFalse)
	return ready
}

// admits reports whether a node is meant to have agents. Kubernetes' own taints come and go, and so do not say.
func (p Placement) admits(node *corev1.Node) bool {
	repels := func(taint corev1.Taint) bool {
		tolerates := func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Background(), &taint, true) }
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/") &&
			!slices.ContainsFunc(p.Tolerations, tolerates)
	}
	return labels.SelectorFromSet(p.NodeSelector).Matches(labels.Set(node.Labels)) && !slices.ContainsFunc(node.Spec.Taints, repels)
}
