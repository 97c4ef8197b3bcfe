// Package script reads, checks and writes scripts: changes to make to a cluster, with no word on what should follow.
package script

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/profile"
)

// Version is that of the format.
const Version = 1

// Script is some steps, in order.
type Script struct {
	// Origin is the file that it came from, if any.
	Origin string
	Steps  []Step
	// AllowNoAnswers means that it may pass although no backend ever answers for its Services.
	AllowNoAnswers bool
	// Omissions are the parts of the file that are left out, or that have no place in the model.
	Omissions []Omission
}

// Step is one action, or a burst of them. Traffic is judged after each step.
type Step struct {
	Line    int
	Actions []Action
}

func (s Step) String() string {
	const named = 3
	var texts []string
	for _, action := range s.Actions[:min(len(s.Actions), named)] {
		texts = append(texts, action.String())
	}
	if more := len(s.Actions) - named; more > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(texts, ", ")
}

// Omission is something that is not checked.
type Omission struct{ What, Why string }

// HasService reports whether any step applies one.
func (s Script) HasService() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool {
		return slices.ContainsFunc(step.Actions, func(action Action) bool { _, applies := action.(ApplyService); return applies })
	})
}

// Check returns the first step that cannot follow those before it on a profile's cluster.
func (s Script) Check(p profile.Profile) error {
	_, err := s.After(len(s.Steps), p)
	return err
}

// After returns the world as it is after so many steps.
func (s Script) After(steps int, p profile.Profile) (*World, error) {
	world := NewWorld(p)
	for i, step := range s.Steps[:steps] {
		for _, action := range step.Actions {
			if err := world.Do(action); err != nil {
				return nil, fmt.Errorf("step %d: %w", i+1, err)
			}
		}
	}
	return world, nil
}

// Ref names an object or a backend. The default namespace is "".
type Ref struct{ Namespace, Name string }

// RefTo returns an object's name.
func RefTo(object metav1.Object) Ref { return newRef(object.GetNamespace(), object.GetName()) }

func newRef(namespace, name string) Ref {
	if namespace == metav1.NamespaceDefault {
		namespace = ""
	}
	return Ref{namespace, name}
}

func parseRef(text string) Ref {
	if namespace, name, qualified := strings.Cut(text, "/"); qualified {
		return newRef(namespace, name)
	}
	return Ref{Name: text}
}

func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Name
	}
	return r.Namespace + "/" + r.Name
}

// Compare orders names.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Namespace, other.Namespace), cmp.Compare(r.Name, other.Name))
}

// Outside is what a reference calls the addresses of the host outside the cluster.
const Outside = "outside"

// Reference returns the text that stands for the address of a backend or a node.
func Reference(to Ref) string { return "$(" + to.String() + ")" }

// Referred returns what a text stands for, if it is a reference.
func Referred(text string) (Ref, bool) {
	inner, opened := strings.CutPrefix(text, "$(")
	inner, closed := strings.CutSuffix(inner, ")")
	return parseRef(inner), opened && closed
}

// Backend is one echo pod.
type Backend struct {
	// Group is what was started. Its pods are numbered from 0.
	Group  Ref
	Index  int
	Node   string
	Labels map[string]string
	Ports  []Port
	// Subdomain is the headless Service of a StatefulSet's pod.
	Subdomain          string
	Ready, Terminating bool
}

// Ref returns the pod's name.
func (b Backend) Ref() Ref { return Ref{b.Group.Namespace, b.Group.Name + "-" + strconv.Itoa(b.Index)} }

// Port is where a backend listens.
type Port struct {
	Name     string          `json:"name,omitempty"`
	Port     int32           `json:"port"`
	Protocol corev1.Protocol `json:"protocol,omitempty"`
}

// servable reports whether a backend can listen there. Its protocol must be filled in.
func (p Port) servable() bool {
	return len(checkPortNumber(nil, p.Port)) == 0 && (p.Protocol == corev1.ProtocolTCP || p.Protocol == corev1.ProtocolUDP)
}

// Listens reports whether a backend has a port.
func (b Backend) Listens(protocol corev1.Protocol, number int32) bool {
	return slices.ContainsFunc(b.Ports, func(port Port) bool { return port.Port == number && Protocol(port.Protocol) == Protocol(protocol) })
}

// numberOf returns the port that has a name, or 0.
func (b Backend) numberOf(name string, protocol corev1.Protocol) int32 {
	for _, port := range b.Ports {
		if port.Name == name && Protocol(port.Protocol) == Protocol(protocol) {
			return port.Port
		}
	}
	return 0
}

// Protocol returns a protocol with its default filled in.
func Protocol(given corev1.Protocol) corev1.Protocol { return cmp.Or(given, corev1.ProtocolTCP) }

// Action is one change. Its String says what is done: "starting web-0".
type Action interface {
	fmt.Stringer
	change(*World) error
}

// The actions. They and the objects in them are never changed once they are made.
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
	// ApplyService creates or replaces a Service.
	ApplyService struct{ Service *corev1.Service }
	// ApplySlice creates or replaces an EndpointSlice.
	ApplySlice struct{ Slice *discoveryv1.EndpointSlice }
	// ApplyNamespace creates a namespace, as its first use would.
	ApplyNamespace struct{ Name string }
	// DeleteService deletes a Service, and leaves its hand-written slices.
	DeleteService struct{ Service Ref }
	// DeleteSlice deletes an EndpointSlice.
	DeleteSlice struct{ Slice Ref }
	// DeleteNamespace deletes a namespace, and all that is in it.
	DeleteNamespace struct{ Name string }
	// Inject breaks the cluster.
	Inject struct{ Fault Fault }
	// Heal mends it.
	Heal struct{ Fault Fault }
)

func (a Start) String() string        { return "starting " + a.Backend.Ref().String() }
func (a Terminate) String() string    { return "terminating " + a.Backend.String() }
func (a Remove) String() string       { return "removing " + a.Backend.String() }
func (a ApplyService) String() string { return "applying the Service " + RefTo(a.Service).String() }

func (a ApplySlice) String() string      { return "applying the EndpointSlice " + RefTo(a.Slice).String() }
func (a ApplyNamespace) String() string  { return "applying the namespace " + a.Name }
func (a DeleteService) String() string   { return "deleting the Service " + a.Service.String() }
func (a DeleteSlice) String() string     { return "deleting the EndpointSlice " + a.Slice.String() }
func (a DeleteNamespace) String() string { return "deleting the namespace " + a.Name }
func (a Inject) String() string          { return "injecting " + a.Fault.String() }
func (a Heal) String() string            { return "healing " + a.Fault.String() }

func (a SetReady) String() string {
	if a.Ready {
		return "making " + a.Backend.String() + " ready"
	}
	return "making " + a.Backend.String() + " unready"
}
