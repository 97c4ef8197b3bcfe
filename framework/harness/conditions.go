package harness

import (
	"slices"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// Condition is a state of the API's objects. Its name is that of its measurement in the reports.
type Condition struct {
	Name string
	Met  func(history.View) bool
}

// As gives the condition another name.
func (c Condition) As(name string) Condition { return Condition{name, c.Met} }

// NodeUnknown is when the control plane gives up on hearing from a node.
func NodeUnknown(node string) Condition {
	return Condition{"the node is Unknown", func(view history.View) bool { return view.Node(node).Ready == "Unknown" }}
}

// NodeNotReady is when a node itself says that it cannot run pods.
func NodeNotReady(node string) Condition {
	return Condition{"the node is NotReady", func(view history.View) bool { return view.Node(node).Ready == "False" }}
}

// NodeUnready is when a node is Unknown or NotReady.
func NodeUnready(node string) Condition {
	return Condition{node + " stops being Ready", func(view history.View) bool { return view.Node(node).Ready != "True" }}
}

// NodeBack is when a node is ready again, and no longer evicts its pods.
func NodeBack(node string) Condition {
	return Condition{"the node is back", func(view history.View) bool { return view.Node(node).Ready == "True" && !view.Node(node).Evicting }}
}

// NodeTainted is when a node gets the taint that starts its pods' tolerations running.
func NodeTainted(node string) Condition {
	return Condition{"the node is tainted", func(view history.View) bool { return view.Node(node).Evicting }}
}

// AllUnready is when none of some pods is ready.
func AllUnready(pods model.Pods) Condition {
	return Condition{"its pods are unready", func(view history.View) bool { return len(pods.Without(view.Pods().Where(ready)...)) == len(pods) }}
}

// AnyUnready is when one of some pods is not ready.
func AnyUnready(pods model.Pods) Condition {
	return Condition{"a pod is unready", func(view history.View) bool { return !AllReady(pods).Met(view) }}
}

// AllReady is when each of some pods is ready.
func AllReady(pods model.Pods) Condition {
	return Condition{"its pods are ready", func(view history.View) bool { return len(pods.Without(view.Pods().Where(ready)...)) == 0 }}
}

// Restarted is when any of some pods has had its container restarted.
func Restarted(pods model.Pods) Condition {
	return Condition{"a pod is restarted", func(view history.View) bool {
		return slices.ContainsFunc(view.Pods(), func(pod model.Pod) bool { return pods.Has(pod.UID) && pod.Restarts > 0 })
	}}
}

// Namesake is when another pod has a pod's name.
func Namesake(of model.Pod) Condition {
	return Condition{"a second pod has its name", func(view history.View) bool {
		return slices.ContainsFunc(view.Pods(), func(pod model.Pod) bool { return pod.Name == of.Name && pod.UID != of.UID })
	}}
}

// FirstEvicted is when any of some pods starts to terminate.
func FirstEvicted(pods model.Pods) Condition {
	return Condition{"the first pod is evicted", func(view history.View) bool { return len(evicted(view, pods)) > 0 }}
}

// AllEvicted is when each of some pods has started to terminate.
func AllEvicted(pods model.Pods) Condition {
	return Condition{"all its pods are evicted", func(view history.View) bool { return len(evicted(view, pods)) == len(pods) }}
}

// AllGone is when the API no longer has any of some pods.
func AllGone(pods model.Pods) Condition {
	return Condition{"none of its old pods is stuck", func(view history.View) bool { return len(pods.Without(view.Pods()...)) == len(pods) }}
}

func ready(pod model.Pod) bool { return pod.Ready }

func evicted(view history.View, pods model.Pods) model.Pods {
	return pods.Without(view.Pods().Where(func(pod model.Pod) bool { return !pod.Terminating })...)
}

// Readdressed is when the Service's load-balancer address, or its lack of one, is not what it is now.
func (s *Service) Readdressed() Condition {
	now := s.service.Current()
	return Condition{"its address changes", func(view history.View) bool {
		return !slices.Equal(view.Service(now.Name).BalancerIPs(), now.BalancerIPs())
	}}
}

// Dropped is when the Service's EndpointSlices list none of some pods as ready.
func (s *Service) Dropped(pods model.Pods) Condition {
	return Condition{"the EndpointSlice drops them", func(view history.View) bool {
		return !slices.ContainsFunc(view.Endpoints(s.name()), pods.Has)
	}}
}
