package script

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/netdrill/netdrill/framework/cluster"
)

// mostReplicas is as many of a workload's pods as are worth running: more would show nothing new.
const mostReplicas = 8

// pasted is a workload as its file has it.
type pasted struct {
	Workload

	meta metav1.ObjectMeta
	// ready is how many of its pods are, if it has a status. finished is set for a pod that has ended.
	ready    *int32
	finished bool
	// gone are the fields of the workload itself that its stand-in lacks.
	gone dropped
}

func (w pasted) ref() Ref { return RefTo(&w.meta) }

func asPasted(value runtime.Object) (w pasted, is bool) {
	common := func(kind Kind, meta metav1.ObjectMeta, replicas *int32, selector *metav1.LabelSelector, template corev1.PodTemplateSpec) pasted {
		return pasted{meta: meta, Workload: Workload{Kind: kind, Replicas: int(ptr.Deref(replicas, 1)), Selector: orZero(selector), Template: template}}
	}
	switch o := value.(type) {
	case *appsv1.Deployment:
		w = common(Deployment, o.ObjectMeta, o.Spec.Replicas, o.Spec.Selector, o.Spec.Template)
		w.ready = shownReady(o.Status.ObservedGeneration, o.Status.Replicas, o.Status.ReadyReplicas)
		w.DeploymentStrategy = o.Spec.Strategy
		w.gone.note("paused", o.Spec.Paused)
		w.gone.note("minReadySeconds", o.Spec.MinReadySeconds > 0)
	case *appsv1.ReplicaSet:
		w = common(ReplicaSet, o.ObjectMeta, o.Spec.Replicas, o.Spec.Selector, o.Spec.Template)
		w.ready = shownReady(o.Status.ObservedGeneration, o.Status.Replicas, o.Status.ReadyReplicas)
	case *appsv1.StatefulSet:
		w = common(StatefulSet, o.ObjectMeta, o.Spec.Replicas, o.Spec.Selector, o.Spec.Template)
		w.ready = shownReady(o.Status.ObservedGeneration, o.Status.Replicas, o.Status.ReadyReplicas)
		w.ServiceName = o.Spec.ServiceName
		w.gone.note("the order in which its pods start", o.Spec.PodManagementPolicy != appsv1.ParallelPodManagement && w.Replicas > 1)
		w.gone.note("updateStrategy", o.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType || orZero(orZero(o.Spec.UpdateStrategy.RollingUpdate).Partition) > 0)
		w.gone.note("ordinals", o.Spec.Ordinals != nil)
		w.gone.note("volumes", len(o.Spec.VolumeClaimTemplates) > 0)
	case *appsv1.DaemonSet:
		w = common(DaemonSet, o.ObjectMeta, &o.Status.DesiredNumberScheduled, o.Spec.Selector, o.Spec.Template)
		w.ready = shownReady(o.Status.ObservedGeneration, o.Status.DesiredNumberScheduled, o.Status.NumberReady)
		w.DaemonSetStrategy.RollingUpdate = o.Spec.UpdateStrategy.RollingUpdate
		w.gone.note("updateStrategy", o.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType)
	case *corev1.ReplicationController:
		w = common(ReplicationController, o.ObjectMeta, o.Spec.Replicas, &metav1.LabelSelector{MatchLabels: o.Spec.Selector}, orZero(o.Spec.Template))
		w.ready = shownReady(o.Status.ObservedGeneration, o.Status.Replicas, o.Status.ReadyReplicas)
	case *corev1.Pod:
		w = common(Pod, o.ObjectMeta, nil, nil, corev1.PodTemplateSpec{ObjectMeta: o.ObjectMeta, Spec: o.Spec})
		w.finished = o.Status.Phase == corev1.PodSucceeded || o.Status.Phase == corev1.PodFailed
		if (len(o.Status.Conditions) > 0 || o.Status.Phase == corev1.PodPending) && !cluster.PodReady(o) {
			w.ready = new(int32(0))
		}
	default:
		return w, false
	}
	return w, true
}

// applyWorkloads applies those that Services select first, so that it is the others that a large manifest has no room for.
func (r *reader) applyWorkloads(objects []object) error {
	var selected, others []object
	services := servicesAmong(objects)
	for _, o := range objects {
		w, is := asPasted(o.value)
		selecting := func(s *corev1.Service) bool {
			return len(s.Spec.Selector) > 0 && selects(s, w.ref().Namespace, w.Template.Labels)
		}
		switch {
		case !is || madeByAnother(w, objects):
		case w.finished:
			r.note(Replaced, o.kind()+" "+w.ref().String(), "it is not applied, as it has finished")
		case !r.foreign || slices.ContainsFunc(services, selecting):
			selected = append(selected, o)
		default:
			others = append(others, o)
		}
	}
	most := min(max(comfortableBackends/max(len(selected), 1), 1), mostReplicas)
	for i, o := range slices.Concat(selected, others) {
		w, _ := asPasted(o.value)
		room := mostBackends - len(r.world.profile.Nodes.Names())
		if i >= len(selected) {
			room = comfortableBackends - most
		}
		if r.foreign && len(r.world.Backends) > room {
			r.note(Unjudged, o.kind()+" "+w.ref().String(), "it is not applied, as there is no room for more backends")
			continue
		}
		r.origin = o.origin
		if err := r.applyWorkload(o.root, r.standInFor(w, most, objects), w.meta.DeletionTimestamp != nil); err != nil {
			return err
		}
	}
	return nil
}

// standInFor returns a workload as it can run here, with at most some replicas.
func (r *reader) standInFor(w pasted, most int, beside []object) Workload {
	l := w.Workload
	l.Name = r.groupName(identity{string(l.Kind), w.ref()})
	own := labels.Set{GroupLabel: l.Name.Name}
	l.Selector.MatchLabels = labels.Merge(l.Selector.MatchLabels, own)
	l.Template = r.standInForPod(l, w.gone)
	l.Template.Labels = labels.Merge(l.Template.Labels, own)
	l.Ports = r.portsOf(l, beside)
	r.leaveHostNetwork(&l)
	r.shareHostPorts(&l)

	l.Replicas = min(w.Replicas, most)
	if l.Kind == DaemonSet {
		l.Replicas = len(r.world.nodesFor(l.Template.Spec))
	} else if w.Replicas > most {
		r.note(Replaced, fmt.Sprintf("%d of the replicas of %s", w.Replicas-most, l.Name), fmt.Sprintf("no more than %d are run", most))
	}
	if w.ready != nil {
		l.Unready = unreadyOf(l.Replicas, w.Replicas, int(*w.ready))
	}
	if l.Unready > 0 {
		r.note(Replaced, "why the pods of "+l.Name.String()+" are not ready", fmt.Sprintf("%d of its backends are kept unready, as its status has it", l.Unready))
	}
	if name := unknownProbePort(w.Template.Spec); name != "" {
		l.Unready = mostBackends
		r.note(Unjudged, "the pods of "+l.Name.String(), fmt.Sprintf("they never become ready, as a probe names the port %q, which its container lacks", name))
	}
	return l
}

// applyWorkload applies a workload. Of a Pod that is there only the labels can change, so for more it is made anew.
func (r *reader) applyWorkload(node *yaml.Node, l Workload, terminating bool) error {
	if l.Kind != Pod {
		return r.do(node, ApplyWorkload{l})
	}
	name := Backend{Group: l.Name}.Ref()
	old, exists := r.world.Workloads[l.Name]
	was := r.world.Backends[name]
	actions := []Action{ApplyWorkload{l}}
	switch {
	case !exists:
	case was.Failed || was.Terminating || !reflect.DeepEqual(old.Template.Spec, l.Template.Spec):
		r.note(Replaced, "the second apply of "+l.String(), "it is deleted and made again, as only a running pod's labels can change")
		actions = []Action{Remove{name}, ApplyWorkload{l}}
	default:
		actions = []Action{LabelBackend{name, ChangeTo(was.Labels, l.Template.Labels)}}
	}
	if terminating {
		actions = append(actions, Terminate{name})
	}
	for _, action := range actions {
		if err := r.do(node, action); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) deleteWorkload(node *yaml.Node, of identity) error {
	name, known := r.names[of]
	switch {
	case !known:
		return r.errorf(node, "there is no %s %q at this step", of.kind, of.name)
	case Kind(of.kind) == Pod:
		return r.do(node, Remove{Backend{Group: name}.Ref()})
	default:
		return r.do(node, DeleteWorkload{name})
	}
}

// identity is what a group of backends was made for.
type identity struct {
	kind string
	name Ref
}

// longestGroupName leaves room in a label for what controllers add to a pod's name, and to its revision's.
const longestGroupName = 52

// groupName returns what something's backends are named after. Its own name may have dots, and be another kind's too.
func (r *reader) groupName(of identity) Ref {
	if name, known := r.names[of]; known {
		return name
	}
	base := strings.NewReplacer(".", "-", ":", "-").Replace(of.name.Name)
	with := func(suffix string) Ref {
		return Ref{of.name.Namespace, strings.TrimRight(base[:min(len(base), longestGroupName-len(suffix))], "-") + suffix}
	}
	taken := slices.Concat(slices.Collect(maps.Values(r.names)), Sorted(r.groups))
	name := with("")
	for n := 2; slices.Contains(taken, name); n++ {
		name = with(fmt.Sprint("-v", n))
	}
	r.names[of] = name
	return name
}

// portsOf returns where a workload's pods listen: at the ports that they declare or, if there are none, where their
// Services send; and wherever they are probed.
func (r *reader) portsOf(l Workload, beside []object) (ports []Port) {
	containers := Containers(&l.Template.Spec)
	for _, container := range containers {
		for _, port := range container.Ports {
			if slices.ContainsFunc(ports, func(earlier Port) bool { return earlier.Name == port.Name }) {
				port.Name = "" // a Service means the first of that name
			}
			if port.Protocol != corev1.ProtocolSCTP {
				ports = append(ports, Port{port.Name, port.ContainerPort, port.Protocol})
			}
		}
	}
	if len(ports) == 0 {
		ports = r.targetedPorts(l.Name.Namespace, l.Template.Labels, beside)
	}
	for _, container := range containers {
		for _, number := range ProbedPorts(container) {
			if !(Backend{Ports: ports}).Listens(corev1.ProtocolTCP, number) {
				ports = append(ports, Port{Port: number, Protocol: corev1.ProtocolTCP})
			}
		}
	}
	return ports
}

// targetedPorts returns those to which Services send the traffic of pods with some labels.
func (r *reader) targetedPorts(namespace string, podLabels map[string]string, beside []object) []Port {
	var services []*corev1.Service
	for _, name := range Sorted(r.world.Services) {
		services = append(services, r.world.Services[name])
	}
	ports := []Port{}
	for _, service := range append(services, servicesAmong(beside)...) {
		if len(service.Spec.Selector) == 0 || !selects(service, namespace, podLabels) {
			continue
		}
		for _, port := range service.Spec.Ports {
			target := Port{Port: cmp.Or(port.TargetPort.IntVal, port.Port), Protocol: Protocol(port.Protocol)}
			if target.servable() && port.TargetPort.Type == intstr.Int && !slices.Contains(ports, target) {
				ports = append(ports, target)
			}
		}
	}
	return ports
}
