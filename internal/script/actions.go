package script

import (
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
)

// Action is one change. Its String says what is done: "starting web-0".
type Action interface {
	fmt.Stringer
	change(*World) error
}

// Endpoints is deprecated, but is still served and widely written.
type Endpoints = corev1.Endpoints //nolint:staticcheck // as above

// The actions. They and the objects in them are never changed once a script has been read.
type (
	// Start creates a backend.
	Start struct{ Backend Backend }
	// SetReady changes a backend's readiness. It goes on answering either way.
	SetReady struct {
		Backend Ref
		Ready   bool
	}
	// Terminate deletes a backend gracefully. It goes on serving until it is removed.
	Terminate struct{ Backend Ref }
	// Remove deletes a backend at once.
	Remove struct{ Backend Ref }
	// Fail has kubelet end a backend, whose pod stays in the API as Failed.
	Fail struct{ Backend Ref }
	// LabelBackend changes the labels of a running pod.
	LabelBackend struct {
		Backend Ref
		Labels  LabelChange
	}
	// LabelNode changes a node's labels, until the script ends.
	LabelNode struct {
		Node   string
		Labels LabelChange
	}
	// ApplyWorkload creates or replaces a workload. A Pod that is there cannot be replaced.
	ApplyWorkload struct{ Workload Workload }
	// ApplyService creates or replaces a Service.
	ApplyService struct{ Service *corev1.Service }
	// ApplySlice creates or replaces an EndpointSlice.
	ApplySlice struct{ Slice *discoveryv1.EndpointSlice }
	// ApplyEndpoints creates or replaces the Endpoints of a Service without a selector.
	ApplyEndpoints struct{ Endpoints *Endpoints }
	// ApplyPolicy creates or replaces a NetworkPolicy.
	ApplyPolicy struct{ Policy *networkingv1.NetworkPolicy }
	// ApplyNamespace creates a namespace, as its first use would, and gives it labels.
	ApplyNamespace struct {
		Name   string
		Labels map[string]string
	}
	// DeleteWorkload deletes a workload that is no Pod, and its pods.
	DeleteWorkload struct{ Workload Ref }
	// DeleteService deletes a Service and its Endpoints, and leaves its hand-written slices.
	DeleteService struct{ Service Ref }
	// DeleteSlice deletes an EndpointSlice.
	DeleteSlice struct{ Slice Ref }
	// DeleteEndpoints deletes hand-written Endpoints.
	DeleteEndpoints struct{ Endpoints Ref }
	// DeletePolicy deletes a NetworkPolicy.
	DeletePolicy struct{ Policy Ref }
	// DeleteNamespace deletes a namespace, and all that is in it.
	DeleteNamespace struct{ Name string }
	// Inject breaks the cluster.
	Inject struct{ Fault Fault }
	// Heal mends it.
	Heal struct{ Fault Fault }
	// Run runs a shell command as root on a node.
	Run struct {
		Node    string `json:"node"`
		Command string `json:"command"`
		// Undo, if it is set, is run there when the script ends.
		Undo string `json:"undo,omitempty"`
	}
	// Wait lets time pass, with all traffic watched.
	Wait struct{ For time.Duration }
)

func (a Start) String() string        { return "starting " + a.Backend.Ref().String() }
func (a Terminate) String() string    { return "terminating " + a.Backend.String() }
func (a Remove) String() string       { return "removing " + a.Backend.String() }
func (a Fail) String() string         { return "making " + a.Backend.String() + " fail" }
func (a LabelBackend) String() string { return "labelling " + a.Backend.String() }
func (a LabelNode) String() string    { return "labelling " + a.Node }

func (a ApplyWorkload) String() string { return "applying " + a.Workload.String() }
func (a ApplyService) String() string  { return "applying the Service " + RefTo(a.Service).String() }

func (a ApplySlice) String() string { return "applying the EndpointSlice " + RefTo(a.Slice).String() }

func (a ApplyEndpoints) String() string {
	return "applying the Endpoints " + RefTo(a.Endpoints).String()
}

func (a ApplyPolicy) String() string    { return "applying the NetworkPolicy " + RefTo(a.Policy).String() }
func (a ApplyNamespace) String() string { return "applying the namespace " + a.Name }

func (a DeleteWorkload) String() string  { return "deleting the workload " + a.Workload.String() }
func (a DeleteService) String() string   { return "deleting the Service " + a.Service.String() }
func (a DeleteSlice) String() string     { return "deleting the EndpointSlice " + a.Slice.String() }
func (a DeleteEndpoints) String() string { return "deleting the Endpoints " + a.Endpoints.String() }
func (a DeletePolicy) String() string    { return "deleting the NetworkPolicy " + a.Policy.String() }
func (a DeleteNamespace) String() string { return "deleting the namespace " + a.Name }

func (a Inject) String() string { return "injecting " + a.Fault.String() }
func (a Heal) String() string   { return "healing " + a.Fault.String() }
func (a Run) String() string    { return "running a command on " + a.Node }
func (a Wait) String() string   { return "waiting " + a.For.String() }

func (a SetReady) String() string {
	if a.Ready {
		return "making " + a.Backend.String() + " ready"
	}
	return "making " + a.Backend.String() + " unready"
}

// LabelChange is a merge patch of labels: one that is nil is taken away.
type LabelChange map[string]*string

// ChangeTo returns the change from some labels to others.
func ChangeTo(from, to map[string]string) LabelChange {
	change := LabelChange{}
	for key := range from {
		if _, stays := to[key]; !stays {
			change[key] = nil
		}
	}
	for key, value := range to {
		if old, had := from[key]; !had || old != value {
			change[key] = &value
		}
	}
	return change
}

// Of returns a changed copy of some labels.
func (c LabelChange) Of(labels map[string]string) map[string]string {
	changed := map[string]string{}
	maps.Copy(changed, labels)
	for key, value := range c {
		delete(changed, key)
		if value != nil {
			changed[key] = *value
		}
	}
	return changed
}

// PeersOf returns those of all a policy's rules. They share their selectors and blocks with it.
func PeersOf(policy *networkingv1.NetworkPolicy) (peers []networkingv1.NetworkPolicyPeer) {
	for _, rule := range policy.Spec.Ingress {
		peers = append(peers, rule.From...)
	}
	for _, rule := range policy.Spec.Egress {
		peers = append(peers, rule.To...)
	}
	return peers
}
