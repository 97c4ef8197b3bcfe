package script

import (
	"net/netip"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
)

// A trait is a way in which a Service differs from the plainest one. Coverage is counted in them, findings are told
// apart by them, and known deviations name them.
type trait[Object any] struct {
	name string
	has  func(Object) bool
}

// longName is where a name starts to strain the chains and comments that proxies make of it.
const longName = 40

func anyPort(match func(corev1.ServicePort) bool) func(*corev1.Service) bool {
	return func(s *corev1.Service) bool { return slices.ContainsFunc(s.Spec.Ports, match) }
}

// ProxyAddresses returns those of a Service's balancer that only the balancer itself may answer.
func ProxyAddresses(service *corev1.Service) (addresses []netip.Addr) {
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		if orZero(ingress.IPMode) == corev1.LoadBalancerIPModeProxy {
			addresses = append(addresses, model.ParseAddresses(ingress.IP)...)
		}
	}
	return addresses
}

func ofType(kind corev1.ServiceType) func(*corev1.Service) bool {
	return func(s *corev1.Service) bool { return s.Spec.Type == kind }
}

var serviceTraits = []trait[*corev1.Service]{
	{"type NodePort", ofType(corev1.ServiceTypeNodePort)},
	{"type LoadBalancer", ofType(corev1.ServiceTypeLoadBalancer)},
	{"type ExternalName", ofType(corev1.ServiceTypeExternalName)},
	{"headless", func(s *corev1.Service) bool { return s.Spec.ClusterIP == corev1.ClusterIPNone }},
	{"chosen clusterIP", func(s *corev1.Service) bool { return isAddress(s.Spec.ClusterIP) }},
	{"ipFamilyPolicy", func(s *corev1.Service) bool { return s.Spec.IPFamilyPolicy != nil }},
	{"IPv6 first", func(s *corev1.Service) bool { return slices.Index(s.Spec.IPFamilies, corev1.IPv6Protocol) == 0 }},
	{"long name", func(s *corev1.Service) bool { return len(s.Name) > longName }},
	{"externalIPs", func(s *corev1.Service) bool { return len(s.Spec.ExternalIPs) > 0 }},
	{"loadBalancerIP", func(s *corev1.Service) bool { return s.Spec.LoadBalancerIP != "" }},
	{"ipMode Proxy", func(s *corev1.Service) bool { return len(ProxyAddresses(s)) > 0 }},
	{"loadBalancerSourceRanges", func(s *corev1.Service) bool { return len(s.Spec.LoadBalancerSourceRanges) > 0 }},
	{"source range with spaces", func(s *corev1.Service) bool {
		return slices.ContainsFunc(s.Spec.LoadBalancerSourceRanges, func(text string) bool { return strings.TrimSpace(text) != text })
	}},
	{"allocateLoadBalancerNodePorts", func(s *corev1.Service) bool { return s.Spec.AllocateLoadBalancerNodePorts != nil }},
	{"externalTrafficPolicy Local", func(s *corev1.Service) bool {
		return s.Spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
	}},
	{"internalTrafficPolicy Local", func(s *corev1.Service) bool {
		return orZero(s.Spec.InternalTrafficPolicy) == corev1.ServiceInternalTrafficPolicyLocal
	}},
	{"sessionAffinity", func(s *corev1.Service) bool { return s.Spec.SessionAffinity == corev1.ServiceAffinityClientIP }},
	{"sessionAffinityConfig", func(s *corev1.Service) bool { return s.Spec.SessionAffinityConfig != nil }},
	{"publishNotReadyAddresses", func(s *corev1.Service) bool { return s.Spec.PublishNotReadyAddresses }},
	{"trafficDistribution", func(s *corev1.Service) bool { return s.Spec.TrafficDistribution != nil }},
	{"service-proxy-name", kube.Delegated},
	{"several ports", func(s *corev1.Service) bool { return len(s.Spec.Ports) > 1 }},
	{"SCTP port", anyPort(func(p corev1.ServicePort) bool { return p.Protocol == corev1.ProtocolSCTP })},
	{"named targetPort", anyPort(func(p corev1.ServicePort) bool { return p.TargetPort.Type == intstr.String })},
	{"chosen nodePort", anyPort(func(p corev1.ServicePort) bool { return p.NodePort != 0 })},
	{"long port name", anyPort(func(p corev1.ServicePort) bool { return len(p.Name) > longName })},
	{"one number in two protocols", func(s *corev1.Service) bool {
		return anyPort(func(p corev1.ServicePort) bool {
			return anyPort(func(other corev1.ServicePort) bool { return other.Port == p.Port && other.Name != p.Name })(s)
		})(s)
	}},
}

func anyEndpoint(match func(ready, serving, terminating bool) bool) func(*discoveryv1.EndpointSlice) bool {
	return func(s *discoveryv1.EndpointSlice) bool {
		return slices.ContainsFunc(s.Endpoints, func(e discoveryv1.Endpoint) bool { return match(kube.Conditions(e)) })
	}
}

var sliceTraits = []trait[*discoveryv1.EndpointSlice]{
	{"hand-written slice", func(*discoveryv1.EndpointSlice) bool { return true }},
	{"slice without ports", func(s *discoveryv1.EndpointSlice) bool { return len(s.Ports) == 0 }},
	{"slice port without a number", func(s *discoveryv1.EndpointSlice) bool {
		return slices.ContainsFunc(s.Ports, func(p discoveryv1.EndpointPort) bool { return orZero(p.Port) == 0 })
	}},
	{"slice of another address type", func(s *discoveryv1.EndpointSlice) bool { return s.AddressType != discoveryv1.AddressTypeIPv4 }},
	{"endpoint without nodeName", func(s *discoveryv1.EndpointSlice) bool {
		return slices.ContainsFunc(s.Endpoints, func(e discoveryv1.Endpoint) bool { return e.NodeName == nil })
	}},
	{"endpoint with hints", func(s *discoveryv1.EndpointSlice) bool {
		return slices.ContainsFunc(s.Endpoints, func(e discoveryv1.Endpoint) bool { return e.Hints != nil })
	}},
	{"endpoint terminating", anyEndpoint(func(_, _, terminating bool) bool { return terminating })},
	{readyNotServing, anyEndpoint(func(ready, serving, _ bool) bool { return ready && !serving })},
	{"endpoint serving but not ready", anyEndpoint(func(ready, serving, _ bool) bool { return serving && !ready })},
}

const (
	severalSlices      = "several slices"
	repeatedBackend    = "has had a backend in two slices"
	halfNamedPort      = "port unnamed in only Service or slice"
	terminatingBackend = "backend terminating"
	failedBackend      = "backend failed"
	writtenEndpoints   = "hand-written Endpoints"
	readyNotServing    = "endpoint ready but not serving"
)

// Traits returns those of a Service and its slices.
func (w *World) Traits(name Ref) (traits []string) {
	service := w.Services[name]
	written := w.SlicesOf(name)
	for _, t := range serviceTraits {
		if service != nil && t.has(service) {
			traits = append(traits, t.name)
		}
	}
	for _, t := range sliceTraits {
		if slices.ContainsFunc(written, t.has) {
			traits = append(traits, t.name)
		}
	}
	if w.Endpoints[name] != nil {
		traits = append(traits, writtenEndpoints)
	}
	if len(written) > 1 {
		traits = append(traits, severalSlices)
	}
	if w.repeated[name] {
		traits = append(traits, repeatedBackend)
	}
	if service != nil && slices.ContainsFunc(written, func(slice *discoveryv1.EndpointSlice) bool { return halfNamed(service, slice) }) {
		traits = append(traits, halfNamedPort)
	}
	for _, backend := range w.Backends {
		if service == nil || service.Spec.Selector == nil || !selects(service, backend.Group.Namespace, backend.Labels) {
			continue
		}
		if backend.Failed {
			traits = append(traits, failedBackend)
		}
		if backend.Terminating {
			traits = append(traits, terminatingBackend)
		}
		if !backend.Ready && service.Spec.PublishNotReadyAddresses {
			traits = append(traits, readyNotServing)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(traits)))
}

// noteRepeats records each Service that has a backend in two slices. The slice that Kubernetes writes for a selector
// counts as one of them.
func (w *World) noteRepeats() {
	type listing struct{ service, backend Ref }
	listedIn := map[listing]Ref{}
	for name, slice := range w.Slices {
		owner := Owner(slice)
		for _, endpoint := range slice.Endpoints {
			referred, _ := Referred(endpoint.Addresses[0])
			backend, exists := w.Backends[referred]
			if !exists {
				continue
			}
			other, listed := listedIn[listing{owner, referred}]
			service := w.Services[owner]
			if listed && other != name || service != nil && service.Spec.Selector != nil && selects(service, referred.Namespace, backend.Labels) {
				w.repeated[owner] = true
			}
			listedIn[listing{owner, referred}] = name
		}
	}
}

// regroups reports whether a Service's change may have Kubernetes put a backend in a second slice.
func (w *World) regroups(was, is *corev1.Service) bool {
	if was.Spec.Selector == nil {
		return false
	}
	if is.Spec.Selector == nil { // a Service that loses its selector keeps its slices, and mirrors its Endpoints into more
		return true
	}
	return !reflect.DeepEqual(was.Spec.Ports, is.Spec.Ports) && (w.divides(was) || w.divides(is))
}

// divides reports whether a Service's backends differ in a port that it names, so that one slice cannot hold them all.
func (w *World) divides(service *corev1.Service) bool {
	return anyPort(func(port corev1.ServicePort) bool {
		numbers := map[int32]bool{}
		for _, backend := range w.Backends {
			if port.TargetPort.Type == intstr.String && selects(service, backend.Group.Namespace, backend.Labels) {
				numbers[backend.numberOf(port.TargetPort.StrVal, port.Protocol)] = true
			}
		}
		return len(numbers) > 1
	})(service)
}

// halfNamed reports whether a Service and its slice have ports of one protocol, of which just one has a name.
func halfNamed(service *corev1.Service, slice *discoveryv1.EndpointSlice) bool {
	return anyPort(func(port corev1.ServicePort) bool {
		return slices.ContainsFunc(slice.Ports, func(listed discoveryv1.EndpointPort) bool {
			return Protocol(port.Protocol) == Protocol(orZero(listed.Protocol)) && (port.Name == "") != (orZero(listed.Name) == "")
		})
	})(service)
}

func selects(service *corev1.Service, namespace string, podLabels map[string]string) bool {
	return RefTo(service).Namespace == namespace && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(podLabels))
}

// AllTraits returns every trait that a Service can have.
func AllTraits() (traits []string) {
	for _, t := range serviceTraits {
		traits = append(traits, t.name)
	}
	for _, t := range sliceTraits {
		traits = append(traits, t.name)
	}
	return append(traits, severalSlices, repeatedBackend, halfNamedPort, writtenEndpoints, terminatingBackend, failedBackend)
}
