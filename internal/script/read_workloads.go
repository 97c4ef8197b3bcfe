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
}

func asWorkload(value runtime.Object) (workload, bool) {
	switch o := value.(type) {
	case *appsv1.Deployment:
		return workload{meta: o.ObjectMeta, replicas: o.Spec.Replicas, template: o.Spec.Template}, true
	case *appsv1.ReplicaSet:
		return workload{meta: o.ObjectMeta, replicas: o.Spec.Replicas, template: o.Spec.Template}, true
	case *appsv1.StatefulSet:
		return workload{meta: o.ObjectMeta, replicas: o.Spec.Replicas, template: o.Spec.Template, serviceName: cmp.Or(o.Spec.ServiceName, o.Name)}, true
	case *appsv1.DaemonSet:
		return workload{meta: o.ObjectMeta, template: o.Spec.Template, onEveryWorker: true}, true
	case *corev1.ReplicationController:
		return workload{meta: o.ObjectMeta, replicas: o.Spec.Replicas, template: orZero(o.Spec.Template)}, true
	case *corev1.Pod:
		return workload{meta: o.ObjectMeta, template: corev1.PodTemplateSpec{ObjectMeta: o.ObjectMeta, Spec: o.Spec}}, true
	default:
		return workload{}, false
	}
}

// applyWorkload puts echo backends in a workload's place. Applied again, it is scaled, or replaced if its pods differ.
func (r *reader) applyWorkload(node *yaml.Node, w workload, beside []object) error {
	name := RefTo(&w.meta)
	pod := w.template.Spec
	g := group{Name: name.Name, Namespace: name.Namespace, Labels: map[string]string{}, ServiceName: w.serviceName, Ports: r.declaredPorts(name, pod)}
	maps.Copy(g.Labels, w.template.Labels)
	if len(g.Ports) == 0 {
		g.Ports = r.targetedPorts(g, beside)
	}
	replicas := 1
	if w.onEveryWorker {
		replicas = r.world.profile.Nodes.Workers
	} else if w.replicas != nil {
		replicas = int(*w.replicas)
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
	return r.resize(node, g)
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
	for _, o := range beside {
		if service, is := o.value.(*corev1.Service); is {
			services = append(services, service)
		}
	}
	ports := []Port{}
	for _, service := range services {
		for _, port := range service.Spec.Ports {
			target := Port{Port: cmp.Or(port.TargetPort.IntVal, port.Port), Protocol: Protocol(port.Protocol)}
			valid := len(checkPortNumber(nil, target.Port)) == 0 && (target.Protocol == corev1.ProtocolTCP || target.Protocol == corev1.ProtocolUDP)
			if selects(service, g.Namespace, g.Labels) && valid && port.TargetPort.Type == intstr.Int && !slices.Contains(ports, target) {
				ports = append(ports, target)
			}
		}
	}
	return ports
}
