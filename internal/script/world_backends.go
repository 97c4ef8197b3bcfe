package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

const (
	// comfortableBackends is as many as a few nodes on one machine start quickly. A manifest's replicas are fitted to it.
	comfortableBackends = 40
	// mostBackends is as many as they can run and still be timed.
	mostBackends = 120
)

var errNoRoom = fmt.Errorf("a script may have at most %d backends at once", mostBackends)

// Members returns the backends of a group, by their numbers.
func (w *World) Members(group Ref) []Ref {
	members := slices.DeleteFunc(Sorted(w.Backends), func(name Ref) bool { return w.Backends[name].Group != group })
	slices.SortFunc(members, func(a, b Ref) int { return cmp.Compare(w.Backends[a].Index, w.Backends[b].Index) })
	return members
}

func (w *World) add(backend Backend) error {
	name := backend.Ref()
	if _, exists := w.Backends[name]; exists {
		return fmt.Errorf("the backend %s is already there", name)
	}
	if len(w.Backends) >= mostBackends {
		return errNoRoom
	}
	if err := w.checkBackend(backend); err != nil {
		return err
	}
	w.Backends[name] = backend
	w.namespaces[name.Namespace] = true
	return nil
}

func (a Start) change(w *World) error {
	if err := errors.Join(w.checkNode(a.Backend.Node), w.requireKubelet(a.Backend.Node)); err != nil {
		return err
	}
	delete(w.removed, a.Backend.Ref())
	return w.add(a.Backend)
}

// running returns a backend that has not failed.
func (w *World) running(name Ref) (Backend, error) {
	backend, err := lookUp("backend", w.Backends, name)
	if err == nil && backend.Failed {
		err = fmt.Errorf("%s has failed, and can only be removed", name)
	}
	return backend, err
}

// alter changes a backend that its kubelet still attends to.
func (w *World) alter(name Ref, change func(*Backend)) error {
	backend, err := w.running(name)
	if err != nil {
		return err
	}
	if err := w.requireKubelet(backend.Node); err != nil {
		return err
	}
	change(&backend)
	if err := w.checkBackend(backend); err != nil {
		return err
	}
	w.Backends[name] = backend
	return nil
}

func (w *World) refuseTerminating(name Ref) error {
	if w.Backends[name].Terminating {
		return fmt.Errorf("%s is terminating, and can end only by being removed", name)
	}
	return nil
}

func (a SetReady) change(w *World) error {
	return w.alter(a.Backend, func(backend *Backend) { backend.Ready = a.Ready })
}

func (a LabelBackend) change(w *World) error {
	if _, changes := a.Labels[GroupLabel]; changes {
		return fmt.Errorf("netdrill keeps the label %s for itself", GroupLabel)
	}
	return w.alter(a.Backend, func(backend *Backend) { backend.Labels = a.Labels.Of(backend.Labels) })
}

func (a Terminate) change(w *World) error {
	if err := w.refuseTerminating(a.Backend); err != nil {
		return err
	}
	return w.alter(a.Backend, func(backend *Backend) { backend.Terminating = true })
}

func (a Fail) change(w *World) error {
	if err := w.refuseTerminating(a.Backend); err != nil {
		return err
	}
	err := w.alter(a.Backend, func(backend *Backend) { backend.Failed = true })
	if err == nil {
		w.removed[a.Backend] = true
	}
	return err
}

func (a Remove) change(w *World) error {
	backend, err := lookUp("backend", w.Backends, a.Backend)
	if err != nil {
		return err
	}
	delete(w.Backends, a.Backend)
	w.removed[a.Backend] = true
	if w.Workloads[backend.Group].Kind == Pod {
		delete(w.Workloads, backend.Group)
	}
	return nil
}
