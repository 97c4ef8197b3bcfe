package explore

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/netdrill/netdrill/internal/script"
)

// Each function of a draft here returns the edits of one kind that might make it simpler.

func dropSteps(d draft) (edits []edit) {
	for dropped := range len(d) - 1 {
		edits = append(edits, func(step, _ int, action script.Action) script.Action { return unless(step == dropped, action) })
	}
	return edits
}

func dropActions(d draft) (edits []edit) {
	for i, actions := range d {
		for j := range actions {
			edits = append(edits, func(step, index int, action script.Action) script.Action {
				return unless(step == i && index == j, action)
			})
		}
	}
	return edits
}

func unless(dropped bool, action script.Action) script.Action {
	if dropped {
		return nil
	}
	return action
}

// serviceOf returns the Service that an action is about, if it is known to be about one.
func serviceOf(action script.Action) (script.Ref, bool) {
	switch a := action.(type) {
	case script.ApplyService:
		return script.RefTo(a.Service), true
	case script.DeleteService:
		return a.Service, true
	case script.ApplySlice:
		return script.Owner(a.Slice), true
	case script.ApplyEndpoints:
		return script.RefTo(a.Endpoints), true
	case script.DeleteEndpoints:
		return a.Endpoints, true
	default:
		return script.Ref{}, false
	}
}

func onlyService(kept script.Ref) edit {
	return func(_, _ int, action script.Action) script.Action {
		name, known := serviceOf(action)
		return unless(known && name != kept, action)
	}
}

func (d draft) services() (names []script.Ref) {
	for _, action := range slices.Concat(d...) {
		if name, known := serviceOf(action); known && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func dropServices(d draft) (edits []edit) {
	for _, dropped := range d.services() {
		edits = append(edits, func(_, _ int, action script.Action) script.Action {
			name, known := serviceOf(action)
			return unless(known && name == dropped, action)
		})
	}
	return edits
}

func dropBackends(d draft) (edits []edit) {
	for _, action := range slices.Concat(d...) {
		if start, starts := action.(script.Start); starts {
			edits = append(edits, dropBackend(start.Backend.Ref()))
		}
	}
	return edits
}

func dropBackend(name script.Ref) edit {
	return func(_, _ int, action script.Action) script.Action {
		switch a := action.(type) {
		case script.Start:
			return unless(a.Backend.Ref() == name, action)
		case script.SetReady:
			return unless(a.Backend == name, action)
		case script.Terminate:
			return unless(a.Backend == name, action)
		case script.ApplyEndpoints:
			return unless(lists(a.Endpoints, name), action)
		case script.Fail:
			return unless(a.Backend == name, action)
		case script.LabelBackend:
			return unless(a.Backend == name, action)
		case script.Remove:
			return unless(a.Backend == name, action)
		case script.ApplySlice:
			return script.ApplySlice{Slice: withoutBackend(a.Slice, name)}
		default:
			return action
		}
	}
}

func dropPorts(d draft) (edits []edit) {
	names := map[string]bool{}
	for _, action := range slices.Concat(d...) {
		if apply, applies := action.(script.ApplyService); applies {
			for _, port := range apply.Service.Spec.Ports {
				names[port.Name] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		ofServices := inServices(func(s *corev1.Service) {
			s.Spec.Ports = slices.DeleteFunc(s.Spec.Ports, func(port corev1.ServicePort) bool { return port.Name == name })
		})
		ofSlices := inSlices(func(s *discoveryv1.EndpointSlice) {
			s.Ports = slices.DeleteFunc(s.Ports, func(port discoveryv1.EndpointPort) bool { return *port.Name == name })
		})
		edits = append(edits, func(step, index int, action script.Action) script.Action {
			return ofSlices(step, index, ofServices(step, index, action))
		})
	}
	return edits
}

func inServices(change func(*corev1.Service)) edit {
	return func(_, _ int, action script.Action) script.Action {
		if apply, applies := action.(script.ApplyService); applies {
			apply.Service = apply.Service.DeepCopy()
			change(apply.Service)
			fitType(apply.Service)
			return apply
		}
		return action
	}
}

func inSlices(change func(*discoveryv1.EndpointSlice)) edit {
	return func(_, _ int, action script.Action) script.Action {
		if apply, applies := action.(script.ApplySlice); applies {
			apply.Slice = apply.Slice.DeepCopy()
			change(apply.Slice)
			return apply
		}
		return action
	}
}

func inPorts(change func(*corev1.ServicePort)) edit {
	return inServices(func(s *corev1.Service) {
		for i := range s.Spec.Ports {
			change(&s.Spec.Ports[i])
		}
	})
}

func inEndpoints(change func(*discoveryv1.Endpoint)) edit {
	return inSlices(func(s *discoveryv1.EndpointSlice) {
		for i := range s.Endpoints {
			change(&s.Endpoints[i])
		}
	})
}

// plainFields returns edits that reset fields. It has the fields that seldom matter first, so that they tend to
// be reset together.
func plainFields(draft) []edit {
	return []edit{
		shortNames, plainBackends,
		inServices(func(s *corev1.Service) { s.Labels = nil }),
		inServices(func(s *corev1.Service) { s.Status = corev1.ServiceStatus{} }),
		inServices(func(s *corev1.Service) { s.Spec.IPFamilyPolicy = nil }),
		inServices(func(s *corev1.Service) { s.Spec.IPFamilies = nil }),
		inServices(func(s *corev1.Service) { s.Spec.TrafficDistribution = nil }),
		inServices(func(s *corev1.Service) { s.Spec.AllocateLoadBalancerNodePorts = nil }),
		inServices(func(s *corev1.Service) { s.Spec.SessionAffinityConfig = nil }),
		inServices(func(s *corev1.Service) {
			s.Spec.SessionAffinity = ""
			s.Spec.SessionAffinityConfig = nil
		}),
		inServices(func(s *corev1.Service) { s.Spec.LoadBalancerIP = "" }),
		inServices(func(s *corev1.Service) { s.Spec.ClusterIP = "" }),
		inPorts(func(port *corev1.ServicePort) { port.NodePort = 0 }),
		inPorts(numberTarget),
		inPorts(func(port *corev1.ServicePort) {
			port.Protocol = replaced(port.Protocol, corev1.ProtocolSCTP, corev1.ProtocolTCP)
		}),
		inServices(func(s *corev1.Service) { delete(s.Spec.Selector, "colour") }),
		inEndpoints(func(e *discoveryv1.Endpoint) { e.Hints = nil }),
		inServices(func(s *corev1.Service) { s.Spec.PublishNotReadyAddresses = false }),
		inServices(func(s *corev1.Service) { s.Spec.InternalTrafficPolicy = nil }),
		inServices(func(s *corev1.Service) { s.Spec.LoadBalancerSourceRanges = nil }),
		inServices(func(s *corev1.Service) { s.Spec.ExternalIPs = nil }),
		inServices(func(s *corev1.Service) { s.Spec.ExternalTrafficPolicy = "" }),
		inServices(func(s *corev1.Service) {
			s.Spec.Type = replaced(s.Spec.Type, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort)
		}),
		inServices(func(s *corev1.Service) { s.Spec.Type = "" }),
		inEndpoints(func(e *discoveryv1.Endpoint) { e.Conditions = discoveryv1.EndpointConditions{} }),
	}
}

func replaced[T comparable](value, old, replacement T) T {
	if value == old {
		return replacement
	}
	return value
}

func numberTarget(port *corev1.ServicePort) {
	for _, named := range script.DefaultPorts() {
		if named.Name == port.TargetPort.StrVal {
			port.TargetPort = intstr.FromInt32(named.Port)
		}
	}
}

func plainBackends(_, _ int, action script.Action) script.Action {
	if start, starts := action.(script.Start); starts {
		start.Backend.Ports = script.DefaultPorts()
		return start
	}
	return action
}

func shortNames(step, index int, action script.Action) script.Action {
	const keptLength = 7 // the generator's ordinary names are no longer
	short := func(name string) string { return name[max(0, len(name)-keptLength):] }
	switch a := action.(type) {
	case script.DeleteService:
		a.Service.Name = short(a.Service.Name)
		return a
	case script.DeleteEndpoints:
		a.Endpoints.Name = short(a.Endpoints.Name)
		return a
	case script.ApplyEndpoints:
		a.Endpoints = a.Endpoints.DeepCopy()
		a.Endpoints.Name = short(a.Endpoints.Name)
		for _, subset := range a.Endpoints.Subsets {
			for i, port := range subset.Ports {
				subset.Ports[i].Name = short(port.Name)
			}
		}
		return a
	}
	action = inServices(func(s *corev1.Service) {
		s.Name = short(s.Name)
		for i, port := range s.Spec.Ports {
			s.Spec.Ports[i].Name = short(port.Name)
		}
	})(step, index, action)
	return inSlices(func(s *discoveryv1.EndpointSlice) {
		s.Labels[discoveryv1.LabelServiceName] = short(script.Owner(s).Name)
		for _, port := range s.Ports {
			*port.Name = short(*port.Name)
		}
	})(step, index, action)
}
