package script

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// GroupLabel has the name of the workload that a pod was made for. It keeps controllers from adopting other backends.
const GroupLabel = "netdrill.test/workload"

// Kind is that of a workload.
type Kind string

// The kinds.
const (
	Pod                   Kind = "Pod"
	Deployment            Kind = "Deployment"
	StatefulSet           Kind = "StatefulSet"
	DaemonSet             Kind = "DaemonSet"
	ReplicaSet            Kind = "ReplicaSet"
	ReplicationController Kind = "ReplicationController"
)

// Workload is an object that makes pods, without what cannot run here. Its containers are yet to be given the agent.
// Steps call its pods by numbers, as they do the backends of a start step, whatever Kubernetes calls them.
type Workload struct {
	Name     Ref
	Kind     Kind
	Replicas int
	Selector metav1.LabelSelector
	Template corev1.PodTemplateSpec
	// Ports are those of all its containers, and any others to which its Services or its probes send.
	Ports []Port
	// Unready is how many of its first backends are so when they start.
	Unready int
	// Revision counts the changes to its template. The world sets it.
	Revision int

	ServiceName        string
	DeploymentStrategy appsv1.DeploymentStrategy
	DaemonSetStrategy  appsv1.DaemonSetUpdateStrategy
}

func (l Workload) String() string { return fmt.Sprintf("the %s %s", l.Kind, l.Name) }

// Rolls reports whether its controller replaces the pods of an older template.
func (l Workload) Rolls() bool { return l.Kind == Deployment || l.KeepsPlaces() }

// KeepsPlaces reports whether a pod of it is replaced only once it has gone, and then under the same number.
func (l Workload) KeepsPlaces() bool { return l.Kind == StatefulSet || l.Kind == DaemonSet }

// Owns reports whether its controller counts a pod that has some labels.
func (l Workload) Owns(podLabels map[string]string) bool {
	selector, err := metav1.LabelSelectorAsSelector(&l.Selector)
	return err == nil && selector.Matches(labels.Set(podLabels))
}

func (l Workload) backend(index int, node string) Backend {
	b := Backend{Group: l.Name, Index: index, Node: node, Labels: l.Template.Labels, Ports: l.Ports, Revision: l.Revision, Ready: index >= l.Unready}
	if l.Kind == StatefulSet {
		b.Subdomain = l.ServiceName
		b.Labels = labels.Merge(b.Labels, labels.Set{appsv1.StatefulSetPodNameLabel: b.Ref().Name, appsv1.PodIndexLabel: fmt.Sprint(index)})
	}
	return b
}

// Revised returns a workload with the revision that applying it gives it.
func (w *World) Revised(l Workload) Workload {
	old := w.Workloads[l.Name]
	l.Revision = old.Revision
	if !reflect.DeepEqual(old.Template, l.Template) || !slices.Equal(old.Ports, l.Ports) {
		l.Revision++
	}
	return l
}

func (a ApplyWorkload) change(w *World) error {
	l := w.Revised(a.Workload)
	old, existed := w.Workloads[l.Name]
	switch {
	case l.Replicas < 0:
		return errors.New("replicas cannot be negative")
	case l.Replicas > mostBackends:
		return errNoRoom
	case !l.Owns(l.Template.Labels):
		return errors.New("its selector does not match its template's labels")
	case existed && !reflect.DeepEqual(old.Selector, l.Selector):
		return fmt.Errorf("the selector of a %s cannot change: delete it first", l.Kind)
	}
	if err := w.checkBackend(l.backend(0, "")); err != nil {
		return err
	}
	w.Workloads[l.Name] = l
	w.namespaces[l.Name.Namespace] = true
	if l.Kind != Pod {
		return nil
	}
	if err := w.requireKubelet(l.Template.Spec.NodeName); err != nil {
		return err
	}
	return w.add(l.backend(0, l.Template.Spec.NodeName))
}

func (a DeleteWorkload) change(w *World) error {
	l, err := lookUp("workload", w.Workloads, a.Workload)
	if err != nil {
		return err
	}
	if err := w.requireControllers("a workload cannot be deleted"); err != nil {
		return err
	}
	for _, name := range w.Members(l.Name) {
		if backend := w.Backends[name]; backend.Terminating || !l.Owns(backend.Labels) {
			return fmt.Errorf("%s would outlive its %s: remove it first", name, l.Kind)
		}
	}
	maps.DeleteFunc(w.Backends, func(_ Ref, b Backend) bool { return b.Group == l.Name })
	delete(w.Workloads, l.Name)
	return nil
}

// runControllers gives each workload the backends that its controller will.
func (w *World) runControllers() error {
	if w.ControllersStopped() {
		return nil
	}
	for _, name := range Sorted(w.Workloads) {
		l := w.Workloads[name]
		if l.Kind == Pod {
			continue
		}
		maps.DeleteFunc(w.Backends, func(_ Ref, b Backend) bool {
			outdated := l.Rolls() && b.Revision != l.Revision && !b.Failed || l.KeepsPlaces() && b.Failed
			return b.Group == name && l.Owns(b.Labels) && !b.Terminating && outdated
		})
		fill := w.fillReplicas
		if l.Kind == DaemonSet {
			fill = w.fillNodes
		}
		if err := fill(l); err != nil {
			return err
		}
	}
	return nil
}

// counted returns the backends that a workload's controller takes for its replicas.
func (w *World) counted(l Workload) []Ref {
	return slices.DeleteFunc(w.Members(l.Name), func(name Ref) bool {
		b := w.Backends[name]
		return l.Kind != StatefulSet && (!l.Owns(b.Labels) || b.Failed || b.Terminating && !l.KeepsPlaces())
	})
}

func (w *World) fillReplicas(l Workload) error {
	counted := w.counted(l)
	for _, name := range counted[min(l.Replicas, len(counted)):] {
		if !w.Backends[name].Terminating {
			delete(w.Backends, name)
		}
	}
	for range l.Replicas - len(counted) {
		if err := w.add(l.backend(w.freeIndex(l.Name), l.Template.Spec.NodeName)); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) fillNodes(l Workload) error {
	vacant := w.nodesFor(l.Template.Spec)
	for _, name := range w.counted(l) {
		b := w.Backends[name]
		if i := slices.Index(vacant, b.Node); i >= 0 {
			vacant = slices.Delete(vacant, i, i+1)
		} else if !b.Terminating {
			delete(w.Backends, name)
		}
	}
	for _, node := range vacant {
		if err := w.add(l.backend(w.freeIndex(l.Name), node)); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) freeIndex(group Ref) int {
	b := Backend{Group: group}
	for w.Backends[b.Ref()].Group == group {
		b.Index++
	}
	return b.Index
}
