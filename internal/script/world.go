package script

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/spelling"
)

// World is what some actions have asked for. It needs no cluster.
type World struct {
	Backends map[Ref]Backend
	Services map[Ref]*corev1.Service
	Slices   map[Ref]*discoveryv1.EndpointSlice
	// Endpoints are the hand-written ones.
	Endpoints map[Ref]*Endpoints
	Policies  map[Ref]*networkingv1.NetworkPolicy
	Workloads map[Ref]Workload
	// Faults are those that are yet to be healed.
	Faults []Fault

	profile    profile.Profile
	nodeLabels map[string]map[string]string
	namespaces map[string]bool
	removed    map[Ref]bool
	// repeated are the Services that have at some time had a backend in two slices.
	repeated map[Ref]bool
}

// NewWorld returns a profile's cluster with nothing in it.
func NewWorld(p profile.Profile) *World {
	return &World{
		Backends:   map[Ref]Backend{},
		Services:   map[Ref]*corev1.Service{},
		Slices:     map[Ref]*discoveryv1.EndpointSlice{},
		Endpoints:  map[Ref]*Endpoints{},
		Policies:   map[Ref]*networkingv1.NetworkPolicy{},
		Workloads:  map[Ref]Workload{},
		profile:    p,
		nodeLabels: nodeLabels(p),
		namespaces: map[string]bool{},
		removed:    map[Ref]bool{},
		repeated:   map[Ref]bool{},
	}
}

// Do makes a change, or returns why the change is not possible.
func (w *World) Do(action Action) error {
	err := action.change(w)
	if err == nil {
		err = w.runControllers()
	}
	w.noteRepeats()
	return err
}

// Sorted returns the names of a world's backends or objects.
func Sorted[T any](objects map[Ref]T) []Ref {
	return slices.SortedFunc(maps.Keys(objects), Ref.Compare)
}

// Rebuild returns the actions that lead straight to the world's backends and objects. It must have no workload.
func (w *World) Rebuild() (actions []Action) {
	for _, name := range Sorted(w.Backends) {
		backend := w.Backends[name]
		backend.Terminating = false
		backend.Failed = false
		actions = append(actions, Start{backend})
		if w.Backends[name].Terminating {
			actions = append(actions, Terminate{name})
		}
		if w.Backends[name].Failed {
			actions = append(actions, Fail{name})
		}
	}
	for _, name := range Sorted(w.Services) {
		actions = append(actions, ApplyService{w.Services[name]})
	}
	for _, name := range Sorted(w.Slices) {
		actions = append(actions, ApplySlice{w.Slices[name]})
	}
	for _, name := range Sorted(w.Endpoints) {
		actions = append(actions, ApplyEndpoints{w.Endpoints[name]})
	}
	return actions
}

// Owner returns the Service that a slice is for.
func Owner(slice *discoveryv1.EndpointSlice) Ref {
	return newRef(slice.Namespace, slice.Labels[discoveryv1.LabelServiceName])
}

// SlicesOf returns a Service's hand-written slices, and those that its Endpoints stand for.
func (w *World) SlicesOf(service Ref) (found []*discoveryv1.EndpointSlice) {
	for _, name := range Sorted(w.Slices) {
		if Owner(w.Slices[name]) == service {
			found = append(found, w.Slices[name])
		}
	}
	if endpoints := w.Endpoints[service]; endpoints != nil {
		found = append(found, kube.Mirror(endpoints, w.profile.MainFamily())...)
	}
	return found
}

func lookUp[T any](kind string, objects map[Ref]T, name Ref) (T, error) {
	object, exists := objects[name]
	switch {
	case exists:
		return object, nil
	case len(objects) == 0:
		return object, fmt.Errorf("there is no %s %q at this step, nor any other", kind, name)
	}
	var names []string
	for _, other := range Sorted(objects) {
		names = append(names, other.String())
	}
	return object, fmt.Errorf("there is no %s %q at this step; %s", kind, name, spelling.Hint(name.String(), names))
}

func (a ApplyService) change(w *World) error {
	name := RefTo(a.Service)
	err := w.checkService(a.Service, w.Services[name])
	if err != nil {
		return err
	}
	if old := w.Services[name]; old != nil && w.regroups(old, a.Service) {
		w.repeated[name] = true
	}
	if len(a.Service.Spec.Selector) > 0 { // Kubernetes then writes them itself
		delete(w.Endpoints, name)
	}
	w.Services[name] = a.Service
	w.namespaces[name.Namespace] = true
	return nil
}

func (a ApplySlice) change(w *World) error {
	name := RefTo(a.Slice)
	if err := w.checkSlice(a.Slice, w.Slices[name]); err != nil {
		return err
	}
	w.Slices[name] = a.Slice
	w.namespaces[name.Namespace] = true
	return nil
}

func (a ApplyEndpoints) change(w *World) error {
	name := RefTo(a.Endpoints)
	if service := w.Services[name]; service != nil && len(service.Spec.Selector) > 0 {
		return fmt.Errorf("the Service %s has a selector, so Kubernetes writes its Endpoints itself", name)
	}
	if err := w.checkEndpoints(a.Endpoints); err != nil {
		return err
	}
	w.Endpoints[name] = a.Endpoints
	w.namespaces[name.Namespace] = true
	return nil
}

func (a ApplyPolicy) change(w *World) error {
	if err := checkPolicy(a.Policy); err != nil {
		return err
	}
	w.Policies[RefTo(a.Policy)] = a.Policy
	w.namespaces[RefTo(a.Policy).Namespace] = true
	return nil
}

func (a ApplyNamespace) change(w *World) error {
	w.namespaces[a.Name] = true
	return first(slices.Concat(checkNamespace(a.Name), metavalidation.ValidateLabels(a.Labels, field.NewPath("metadata", "labels"))))
}

func (a DeleteService) change(w *World) error {
	_, err := lookUp("Service", w.Services, a.Service)
	delete(w.Services, a.Service)
	delete(w.Endpoints, a.Service) // as the API server does
	return err
}

func (a DeleteSlice) change(w *World) error {
	_, err := lookUp("EndpointSlice", w.Slices, a.Slice)
	delete(w.Slices, a.Slice)
	return err
}

func (a DeleteEndpoints) change(w *World) error {
	_, err := lookUp("hand-written Endpoints", w.Endpoints, a.Endpoints)
	delete(w.Endpoints, a.Endpoints)
	return err
}

func (a DeletePolicy) change(w *World) error {
	_, err := lookUp("NetworkPolicy", w.Policies, a.Policy)
	delete(w.Policies, a.Policy)
	return err
}

func (a DeleteNamespace) change(w *World) error {
	if a.Name == "" {
		return errors.New("the default namespace cannot be deleted")
	}
	if !w.namespaces[a.Name] {
		return fmt.Errorf("there is no namespace %q at this step", a.Name)
	}
	if err := w.requireControllers("a namespace cannot be deleted"); err != nil {
		return err
	}
	delete(w.namespaces, a.Name)
	deleteInNamespace(w.Endpoints, a.Name)
	deleteInNamespace(w.Policies, a.Name)
	deleteInNamespace(w.Workloads, a.Name)
	deleteInNamespace(w.Backends, a.Name)
	deleteInNamespace(w.Services, a.Name)
	deleteInNamespace(w.Slices, a.Name)
	return nil
}

func deleteInNamespace[T any](objects map[Ref]T, namespace string) {
	maps.DeleteFunc(objects, func(name Ref, _ T) bool { return name.Namespace == namespace })
}

func (a Run) change(w *World) error {
	if a.Command == "" {
		return errors.New("run needs a node and a command")
	}
	if w.Gravest(a.Node).Reach() == fault.ItsNode {
		return fmt.Errorf("%s is lost at this step", a.Node)
	}
	return w.checkNode(a.Node)
}

// longestWait keeps a history, which has every probe, within memory.
const longestWait = 30 * time.Minute

func (a Wait) change(*World) error {
	if a.For <= 0 || a.For > longestWait {
		return fmt.Errorf("a wait must be more than 0 and at most %s, not %s", longestWait, a.For)
	}
	return nil
}
