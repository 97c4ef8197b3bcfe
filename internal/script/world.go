package script

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/spelling"
)

// mostBackends keeps a script within what a few nodes on one machine can run and still be timed.
const mostBackends = 40

// World is what some actions have asked for. It needs no cluster.
type World struct {
	Backends map[Ref]Backend
	Services map[Ref]*corev1.Service
	Slices   map[Ref]*discoveryv1.EndpointSlice
	// Faults are those that are yet to be healed.
	Faults []Fault

	profile    profile.Profile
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
		profile:    p,
		namespaces: map[string]bool{},
		removed:    map[Ref]bool{},
		repeated:   map[Ref]bool{},
	}
}

// Do makes a change, or returns why the change is not possible.
func (w *World) Do(action Action) error {
	err := action.change(w)
	w.noteRepeats()
	return err
}

// Sorted returns the names of a world's backends or objects.
func Sorted[T any](objects map[Ref]T) []Ref {
	return slices.SortedFunc(maps.Keys(objects), Ref.Compare)
}

// Rebuild returns the actions that lead straight to the world's backends and objects.
func (w *World) Rebuild() (actions []Action) {
	for _, name := range Sorted(w.Backends) {
		backend := w.Backends[name]
		backend.Terminating = false
		actions = append(actions, Start{backend})
		if w.Backends[name].Terminating {
			actions = append(actions, Terminate{name})
		}
	}
	for _, name := range Sorted(w.Services) {
		actions = append(actions, ApplyService{w.Services[name]})
	}
	for _, name := range Sorted(w.Slices) {
		actions = append(actions, ApplySlice{w.Slices[name]})
	}
	return actions
}

// Owner returns the Service that a slice is for.
func Owner(slice *discoveryv1.EndpointSlice) Ref {
	return newRef(slice.Namespace, slice.Labels[discoveryv1.LabelServiceName])
}

// SlicesOf returns a Service's hand-written slices.
func (w *World) SlicesOf(service Ref) (found []*discoveryv1.EndpointSlice) {
	for _, name := range Sorted(w.Slices) {
		if Owner(w.Slices[name]) == service {
			found = append(found, w.Slices[name])
		}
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

func (a Start) change(w *World) error {
	name := a.Backend.Ref()
	if _, exists := w.Backends[name]; exists {
		return fmt.Errorf("the backend %s is already there", name)
	}
	if len(w.Backends) >= mostBackends {
		return fmt.Errorf("a script may have at most %d backends at once", mostBackends)
	}
	if err := errors.Join(w.checkBackend(a.Backend), w.requireKubelet(a.Backend.Node)); err != nil {
		return err
	}
	w.Backends[name] = a.Backend
	w.namespaces[name.Namespace] = true
	delete(w.removed, name)
	return nil
}

// alter changes a backend that its kubelet still attends to.
func (w *World) alter(name Ref, change func(*Backend)) error {
	backend, err := lookUp("backend", w.Backends, name)
	if err != nil {
		return err
	}
	if backend.Terminating {
		return fmt.Errorf("%s is terminating, and can only be removed", name)
	}
	if err := w.requireKubelet(backend.Node); err != nil {
		return err
	}
	change(&backend)
	w.Backends[name] = backend
	return nil
}

func (a SetReady) change(w *World) error {
	return w.alter(a.Backend, func(backend *Backend) { backend.Ready = a.Ready })
}

func (a Terminate) change(w *World) error {
	return w.alter(a.Backend, func(backend *Backend) { backend.Terminating = true })
}

func (a Remove) change(w *World) error {
	_, err := lookUp("backend", w.Backends, a.Backend)
	if err == nil {
		delete(w.Backends, a.Backend)
		w.removed[a.Backend] = true
	}
	return err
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

func (a ApplyNamespace) change(w *World) error {
	w.namespaces[a.Name] = true
	return first(checkNamespace(a.Name))
}

func (a DeleteService) change(w *World) error {
	_, err := lookUp("Service", w.Services, a.Service)
	delete(w.Services, a.Service)
	return err
}

func (a DeleteSlice) change(w *World) error {
	_, err := lookUp("EndpointSlice", w.Slices, a.Slice)
	delete(w.Slices, a.Slice)
	return err
}

func (a DeleteNamespace) change(w *World) error {
	if a.Name == "" {
		return errors.New("the default namespace cannot be deleted")
	}
	if !w.namespaces[a.Name] {
		return fmt.Errorf("there is no namespace %q at this step", a.Name)
	}
	delete(w.namespaces, a.Name)
	deleteInNamespace(w.Backends, a.Name)
	deleteInNamespace(w.Services, a.Name)
	deleteInNamespace(w.Slices, a.Name)
	return nil
}

func deleteInNamespace[T any](objects map[Ref]T, namespace string) {
	maps.DeleteFunc(objects, func(name Ref, _ T) bool { return name.Namespace == namespace })
}
