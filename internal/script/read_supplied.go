package script

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// This file gives backends to a manifest's Services whose own are not in it.

const (
	// suppliedReplicas is one for each of the usual workers, so that traffic both crosses nodes and stays on them.
	suppliedReplicas = 2
	// firstNamedPort is where a supplied backend has the ports that a Service only names.
	firstNamedPort = 18000
)

// supplyBackends gives some to each Service of a manifest that has no workload at all. Beside workloads, a selector that matches
// none is more likely the mistake that is being asked about.
func (r *reader) supplyBackends(objects []object) error {
	if slices.ContainsFunc(objects, func(o object) bool { _, is := asPasted(o.value); return is }) {
		return nil
	}
	services := servicesAmong(objects)
	replicas := min(max(comfortableBackends/max(len(services), 1), 1), suppliedReplicas)
	for _, o := range objects {
		service, is := o.value.(*corev1.Service)
		if !is || len(service.Spec.Selector) == 0 || service.Spec.Type == corev1.ServiceTypeExternalName || r.selectsAny(service) {
			continue
		}
		r.origin = o.origin
		if err := r.world.checkService(service, nil); err != nil {
			return r.placed(o.root, err)
		}
		if len(r.world.Backends)+replicas > mostBackends {
			r.note(Unjudged, "the pods of "+RefTo(service).String(), "the manifest has none, and there is no room to supply any")
			continue
		}
		name := r.groupName(identity{serviceKind, RefTo(service)})
		g := group{Name: name.Name, Namespace: name.Namespace, Labels: service.Spec.Selector, Replicas: &replicas}
		g.Ports = r.targetedPorts(g.Namespace, g.Labels, objects)
		for _, other := range services {
			if selects(other, g.Namespace, g.Labels) {
				g.Ports = withNamedTargets(g.Ports, other)
			}
		}
		r.note(Replaced, "the pods of "+RefTo(service).String(), "the manifest has none, so backends are supplied for its selector")
		if replicas == 1 {
			g.Nodes = []string{r.nextWorker()}
		}
		if err := r.resize(o.root, g); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) selectsAny(service *corev1.Service) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.world.Backends)), func(b Backend) bool { return selects(service, b.Group.Namespace, b.Labels) })
}

func withNamedTargets(ports []Port, service *corev1.Service) []Port {
	for _, port := range service.Spec.Ports {
		name := port.TargetPort.StrVal
		known := slices.ContainsFunc(ports, func(other Port) bool { return other.Name == name })
		if port.TargetPort.Type == intstr.String && name != "" && !known && port.Protocol != corev1.ProtocolSCTP {
			ports = append(ports, Port{name, int32(firstNamedPort + len(ports)), Protocol(port.Protocol)})
		}
	}
	return ports
}
