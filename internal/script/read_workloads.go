package script

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// mostReplicas is as many of a workload's pods as are worth running: more would show nothing new.
const mostReplicas = 8

// workload is any object that makes pods.
type workload struct {
	meta     metav1.ObjectMeta
	replicas *int32
	template corev1.PodTemplateSpec
	// onEveryWorker is set for a DaemonSet.
	onEveryWorker bool
	// serviceName is set for a StatefulSet.
	serviceName string
	// ready is how many of its pods are, if it has a status. finished is set for a pod that has ended.
	ready    *int32
	finished bool
}

func (w workload) ref() Ref { return RefTo(&w.meta) }

func asWorkload(value runtime.Object) (workload, bool) {
	switch o := value.(type) {
	case *appsv1.Deployment:
		ready := shownReady(o.Status.ObservedGeneration, o.Status.Replicas, o.Status.ReadyReplicas)
		return workload{meta: o.ObjectMeta, replicas: o.Spec.Replicas, template: o.Spec.Template, ready: ready}, true
	case *appsv1.ReplicaSet:
		ready := shownReady(o.Status.ObservedGeneration, o.Status.Replicas, o.Status.ReadyReplicas)
		return workload{meta: o.ObjectMeta, replicas: o.Spec.Replicas, template: o.Spec.Template, ready: ready}, true
	case *appsv1.StatefulSet:
		ready := shownReady(o.Status.ObservedGeneration, o.Status.Replicas, o.Status.ReadyReplicas)
		return workload{meta: o.ObjectMeta, replicas: o.Spec.Replicas, template: o.Spec.Template, serviceName: cmp.Or(o.Spec.ServiceName, o.Name), ready: ready}, true
	case *appsv1.DaemonSet:
		ready := shownReady(o.Status.ObservedGeneration, o.Status.DesiredNumberScheduled, o.Status.NumberReady)
		return workload{meta: o.ObjectMeta, replicas: &o.Status.DesiredNumberScheduled, template: o.Spec.Template, onEveryWorker: true, ready: ready}, true
	case *corev1.ReplicationController:
		ready := shownReady(o.Status.ObservedGeneration, o.Status.Replicas, o.Status.ReadyReplicas)
		return workload{meta: o.ObjectMeta, replicas: o.Spec.Replicas, template: orZero(o.Spec.Template), ready: ready}, true
	case *corev1.Pod:
		return podWorkload(o), true
	default:
		return workload{}, false
	}
}

// applyWorkloads applies those that Services select first, so that it is the others that a large manifest has no room for.
func (r *reader) applyWorkloads(objects []object, names map[Ref]bool) error {
	services := servicesAmong(objects)
	for _, wanted := range []bool{true, false} {
		for _, o := range objects {
			w, is := asWorkload(o.value)
			selected := slices.ContainsFunc(services, func(s *corev1.Service) bool {
				return len(s.Spec.Selector) > 0 && selects(s, w.ref().Namespace, w.template.Labels)
			})
			what := o.kind() + " " + w.ref().String()
			switch {
			case !is || selected != wanted || madeByAnother(w, objects):
			case w.finished:
				r.omit(what, "it is not applied, as it has finished")
			case r.foreign && !selected && len(r.world.Backends)+mostReplicas > mostBackends:
				r.omit(what, "it is not applied, as no Service selects it and there is no room for more backends")
			default:
				r.origin = o.origin
				if err := r.applyWorkload(o.root, groupName(w, names), w, objects); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// applyWorkload puts echo backends in a workload's place. Applied again, it is scaled, or replaced if its pods differ.
func (r *reader) applyWorkload(node *yaml.Node, name Ref, w workload, beside []object) error {
	pod := w.template.Spec
	g := group{Name: name.Name, Namespace: name.Namespace, Labels: map[string]string{}, ServiceName: w.serviceName, Ports: r.declaredPorts(name, pod)}
	maps.Copy(g.Labels, w.template.Labels)
	if len(g.Ports) == 0 {
		g.Ports = r.targetedPorts(g, beside)
	}
	pods := int(ptr.Deref(w.replicas, 1))
	replicas := pods
	if w.onEveryWorker {
		replicas = r.world.profile.Nodes.Workers
	}
	if w.ready != nil {
		g.Unready = unreadyOf(min(replicas, mostReplicas), pods, int(*w.ready))
	}
	if g.Unready > 0 {
		r.omit("why the pods of "+name.String()+" are not ready", fmt.Sprintf("%d of its backends are kept unready, as its status has it", g.Unready))
	}
	if replicas > mostReplicas {
		r.omit(fmt.Sprintf("%d of the replicas of %s", replicas-mostReplicas, name), fmt.Sprintf("only %d are run", mostReplicas))
	}
	if wanted := cmp.Or(pod.NodeName, pod.NodeSelector[corev1.LabelHostname]); r.world.checkNode(wanted) == nil {
		g.Nodes = []string{wanted}
	} else if wanted != "" || len(pod.NodeSelector) > 0 || pod.Affinity != nil {
		r.omit("where the pods of "+name.String()+" ask to run", "they take turns over the workers")
	}
	if pod.HostNetwork {
		r.omit("the hostNetwork of "+name.String(), "its backends have addresses of their own")
	}

	old := r.groups[name]
	old.Replicas = nil // a change of replicas alone replaces no pod
	if !reflect.DeepEqual(old, g) {
		for _, member := range r.members(name) {
			if err := r.do(node, Remove{member}); err != nil {
				return err
			}
		}
	}
	g.Replicas = new(min(replicas, mostReplicas))
	if err := r.resize(node, g); err != nil || w.meta.DeletionTimestamp == nil {
		return err
	}
	for _, member := range r.members(name) {
		if err := r.do(node, Terminate{member}); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) declaredPorts(name Ref, pod corev1.PodSpec) (ports []Port) {
	sidecars := slices.DeleteFunc(slices.Clone(pod.InitContainers), func(c corev1.Container) bool { return c.RestartPolicy == nil })
	for _, container := range slices.Concat(pod.Containers, sidecars) {
		for _, port := range container.Ports {
			if port.HostPort != 0 {
				r.omit(fmt.Sprintf("the hostPort %d of %s", port.HostPort, name), "it is not opened")
			}
			if slices.ContainsFunc(ports, func(earlier Port) bool { return earlier.Name == port.Name }) {
				port.Name = "" // a Service means the first of that name
			}
			if port.Protocol != corev1.ProtocolSCTP {
				ports = append(ports, Port{port.Name, port.ContainerPort, port.Protocol})
			}
		}
	}
	return ports
}

// targetedPorts is for containers that declare no port. They are taken to listen where their Services send traffic.
func (r *reader) targetedPorts(g group, beside []object) []Port {
	var services []*corev1.Service
	for _, name := range Sorted(r.world.Services) {
		services = append(services, r.world.Services[name])
	}
	services = append(services, servicesAmong(beside)...)
	ports := []Port{}
	for _, service := range services {
		for _, port := range service.Spec.Ports {
			target := Port{Port: cmp.Or(port.TargetPort.IntVal, port.Port), Protocol: Protocol(port.Protocol)}
			if selects(service, g.Namespace, g.Labels) && target.servable() && port.TargetPort.Type == intstr.Int && !slices.Contains(ports, target) {
				ports = append(ports, target)
			}
		}
	}
	return ports
}
