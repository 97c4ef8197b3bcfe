package history

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/model"
)

// Event is something that the scenario did, or a change that it saw in the API.
type Event struct {
	At   time.Time `json:"at"`
	Kind EventKind `json:"kind"`
	What string    `json:"what,omitempty"`
	// Outage numbers a fault, from 1. Its heal has the same number.
	Outage int `json:"outage,omitempty"`
	// Extent is that of a fault or its heal. One without it may have broken anything.
	Extent *Extent `json:"extent,omitempty"`

	// A change carries one object, as it now is or as it was when it was deleted.
	Pod     *model.Pod     `json:"pod,omitempty"`
	Service *model.Service `json:"service,omitempty"`
	Slice   *Slice         `json:"slice,omitempty"`
	Node    *NodeStatus    `json:"node,omitempty"`
	Deleted bool           `json:"deleted,omitempty"`
}

// EventKind says where an event came from.
type EventKind string

// The kinds of event. All but Change are stamped with the time at which they began.
const (
	Action EventKind = "action"
	Fault  EventKind = "fault"
	Heal   EventKind = "heal"
	Change EventKind = "change"
)

// Slice is an EndpointSlice.
type Slice struct {
	Name    string   `json:"name"`
	Service string   `json:"service"`
	Ready   []string `json:"ready,omitempty"` // the UIDs of the pods that it lists as ready
}

// NodeStatus is what the control plane thinks of a node.
type NodeStatus struct {
	Name  string `json:"name"`
	Ready string `json:"ready"` // True, False or Unknown
	// Evicting means that it has a NoExecute taint.
	Evicting bool `json:"evicting,omitempty"`
}

// View is the API's objects at one moment.
type View struct {
	pods     map[string]model.Pod
	services map[string]model.Service
	slices   map[string]Slice
	nodes    map[string]NodeStatus
}

func newView() View {
	return View{map[string]model.Pod{}, map[string]model.Service{}, map[string]Slice{}, map[string]NodeStatus{}}
}

func (v View) apply(event Event) {
	switch {
	case event.Pod != nil:
		store(v.pods, event.Pod.UID, *event.Pod, event.Deleted)
	case event.Service != nil:
		store(v.services, event.Service.Key(), *event.Service, event.Deleted)
	case event.Slice != nil:
		store(v.slices, event.Slice.Name, *event.Slice, event.Deleted)
	case event.Node != nil:
		store(v.nodes, event.Node.Name, *event.Node, event.Deleted)
	}
}

func store[T any](objects map[string]T, key string, object T, deleted bool) {
	objects[key] = object
	if deleted {
		delete(objects, key)
	}
}

// Pods returns the pods, sorted by name.
func (v View) Pods() model.Pods {
	return slices.SortedFunc(maps.Values(v.pods), func(a, b model.Pod) int { return cmp.Compare(a.Name, b.Name) })
}

// Services returns the Services, sorted by their keys.
func (v View) Services() []model.Service {
	return slices.SortedFunc(maps.Values(v.services), func(a, b model.Service) int { return cmp.Compare(a.Key(), b.Key()) })
}

// Service returns a Service, or the zero one.
func (v View) Service(name string) model.Service { return v.services[name] }

// Node returns a node's status.
func (v View) Node(name string) NodeStatus { return v.nodes[name] }

// Endpoints returns the sorted UIDs of the pods that a Service's slices list as ready.
func (v View) Endpoints(service string) []string {
	var ready []string
	for _, slice := range v.slices {
		if slice.Service == service {
			ready = append(ready, slice.Ready...)
		}
	}
	slices.Sort(ready)
	return slices.Compact(ready)
}

// ViewAt returns the API's objects as they were at a time.
func (h *History) ViewAt(at time.Time) View {
	view := newView()
	for _, event := range h.Events {
		if !event.At.After(at) {
			view.apply(event)
		}
	}
	return view
}

// When returns the first time, from since on, at which the API's objects met a condition.
func (h *History) When(since time.Time, met func(View) bool) (time.Time, bool) {
	view := h.ViewAt(since)
	if met(view) {
		return since, true
	}
	for _, event := range h.Events {
		if event.Kind == Change && event.At.After(since) {
			view.apply(event)
			if met(view) {
				return event.At, true
			}
		}
	}
	return time.Time{}, false
}
