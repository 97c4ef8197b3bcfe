package explore

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/internal/script"
)

// longest returns names as long as may be, which differ only at their ends.
func longest(end string) string {
	return strings.Repeat("x", validation.DNS1123LabelMaxLength-len(end)) + end
}

// These few addresses are shared by all of a script's Services, and between their fields.
var externalAddresses = []string{"192.0.2.1", "192.0.2.2", "192.0.2.3"}

func (g *generator) createService() {
	name := pick(g, "one", "two")
	if g.oneIn(6) {
		name = longest(name)
	}
	if len(g.world.Services) < mostServices && g.world.Services[script.Ref{Name: name}] == nil {
		g.applyNew(name, nil)
	}
}

// applyNew creates a Service from nothing or, where it has just been deleted, from what it was.
func (g *generator) applyNew(name string, was *corev1.Service) {
	for range attempts {
		service := was.DeepCopy()
		edits := g.IntN(2)
		if was == nil {
			service = &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: name}}
			edits = g.IntN(5)
			g.addPort(service)
			if !g.oneIn(3) {
				service.Spec.Selector = map[string]string{"app": "echo"}
			}
			g.changeType(service)
			if g.profile.DualStack() && g.oneIn(3) {
				service.Spec.IPFamilies = []corev1.IPFamily{corev1.IPv6Protocol}
			}
		}
		if g.oneIn(4) && service.Spec.IPFamilies == nil {
			service.Spec.ClusterIP = pick(g, "10.96.0.101", "10.96.0.102", "", corev1.ClusterIPNone)
		}
		for range edits {
			draw(g, serviceEdits)(g, service)
		}
		if g.apply(service) {
			break
		}
	}
	if created := g.world.Services[script.Ref{Name: name}]; created != nil && created.Spec.Selector == nil && len(g.world.SlicesOf(script.RefTo(created))) == 0 {
		g.createSlice(created)
	}
}

func (g *generator) apply(service *corev1.Service) bool {
	fitType(service)
	for _, name := range script.Sorted(g.world.Services) {
		if other := g.world.Services[name]; other.Name != service.Name && clash(other.Spec, service.Spec) {
			return false
		}
	}
	return !reflect.DeepEqual(service, g.world.Services[script.RefTo(service)]) && g.do(script.ApplyService{Service: service})
}

// clash reports whether two Services ask for what the API server gives only to one.
func clash(a, b corev1.ServiceSpec) bool {
	return a.ClusterIP == b.ClusterIP && a.ClusterIP != "" && a.ClusterIP != corev1.ClusterIPNone ||
		slices.ContainsFunc(a.Ports, func(port corev1.ServicePort) bool {
			return port.NodePort != 0 && slices.ContainsFunc(b.Ports, func(other corev1.ServicePort) bool { return other.NodePort == port.NodePort })
		})
}

// fitType clears the fields that a Service's type does not allow.
func fitType(service *corev1.Service) {
	spec := &service.Spec
	if spec.Type != corev1.ServiceTypeLoadBalancer {
		service.Status = corev1.ServiceStatus{}
		spec.LoadBalancerIP = ""
		spec.LoadBalancerSourceRanges = nil
		spec.AllocateLoadBalancerNodePorts = nil
	}
	if spec.Type == corev1.ServiceTypeExternalName {
		spec.ClusterIP = ""
		spec.IPFamilies = nil
		spec.IPFamilyPolicy = nil
		spec.ExternalIPs = nil
		spec.ExternalName = "elsewhere.invalid"
	} else {
		spec.ExternalName = ""
	}
	if spec.Type == corev1.ServiceTypeLoadBalancer || spec.Type == corev1.ServiceTypeNodePort {
		return
	}
	for i := range spec.Ports {
		spec.Ports[i].NodePort = 0
	}
	if len(spec.ExternalIPs) == 0 {
		spec.ExternalTrafficPolicy = ""
	}
}

func (g *generator) editService() {
	name, old, exists := anyOf(g, g.world.Services)
	if !exists {
		return
	}
	service := old.DeepCopy()
	draw(g, serviceEdits)(g, service)
	if !g.apply(service) || g.oneIn(4) {
		return
	}
	for _, slice := range g.world.SlicesOf(name) {
		if !sameNames(slice.Ports, service.Spec.Ports) {
			slice = slice.DeepCopy()
			g.matchPorts(slice)
			g.do(script.ApplySlice{Slice: slice})
		}
	}
}

func (g *generator) deleteService() {
	name, _, _ := anyOf(g, g.world.Services)
	g.do(script.DeleteService{Service: name})
}

func (g *generator) recreateService() {
	name, was, _ := anyOf(g, g.world.Services)
	if g.do(script.DeleteService{Service: name}) {
		g.applyNew(name.Name, was)
	}
}

// toggle sets a field that is not set, and clears one that is.
func toggle[T any](field *T, value T) {
	if !reflect.ValueOf(field).Elem().IsZero() {
		value = *new(T)
	}
	*field = value
}

var serviceEdits = []choice[func(*generator, *corev1.Service)]{
	{"type", 8, always, (*generator).changeType},
	{"add a port", 5, always, (*generator).addPort},
	{"remove a port", 5, always, func(g *generator, s *corev1.Service) {
		if i := g.IntN(len(s.Spec.Ports)); len(s.Spec.Ports) > 1 {
			s.Spec.Ports = slices.Delete(s.Spec.Ports, i, i+1)
		}
	}},
	{"targetPort", 8, always, onPort(func(g *generator, port *corev1.ServicePort) { port.TargetPort = g.targetPort(port.Protocol) })},
	{"port", 3, often, onPort(func(g *generator, port *corev1.ServicePort) { port.Port = g.portNumber() })},
	{"port name", 3, often, onPort(func(g *generator, port *corev1.ServicePort) { port.Name = g.portName() })},
	{"protocol", 3, often, onPort(func(g *generator, port *corev1.ServicePort) {
		port.Protocol = pick(g, corev1.ProtocolTCP, corev1.ProtocolUDP)
		port.TargetPort = g.targetPort(port.Protocol)
	})},
	{"SCTP", 1, seldom, onPort(func(_ *generator, port *corev1.ServicePort) { port.Protocol = corev1.ProtocolSCTP })},
	{"nodePort", 3, often, onPort(func(g *generator, port *corev1.ServicePort) {
		port.NodePort = pick[int32](g, 30000, 30001, 30002, 32767)
	})},
	{"selector", 5, always, func(g *generator, s *corev1.Service) {
		if s.Spec.Selector != nil {
			s.Spec.Selector = pick(g, map[string]string{"app": "echo"}, map[string]string{"app": "echo", "colour": pick(g, colours...)})
		}
	}},
	{"any selector", 1, seldom, func(_ *generator, s *corev1.Service) { toggle(&s.Spec.Selector, map[string]string{"app": "echo"}) }},
	{"externalTrafficPolicy", 7, often, func(_ *generator, s *corev1.Service) {
		toggle(&s.Spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyLocal)
	}},
	{"internalTrafficPolicy", 6, often, func(_ *generator, s *corev1.Service) {
		toggle(&s.Spec.InternalTrafficPolicy, new(corev1.ServiceInternalTrafficPolicyLocal))
	}},
	{"sessionAffinity", 5, often, func(g *generator, s *corev1.Service) {
		toggle(&s.Spec.SessionAffinity, corev1.ServiceAffinityClientIP)
		if s.Spec.SessionAffinity == "" || g.oneIn(2) {
			s.Spec.SessionAffinityConfig = nil
		} else {
			s.Spec.SessionAffinityConfig = &corev1.SessionAffinityConfig{ClientIP: &corev1.ClientIPConfig{TimeoutSeconds: new(pick[int32](g, 1, 30, 86400))}}
		}
	}},
	{"publishNotReadyAddresses", 3, often, func(_ *generator, s *corev1.Service) { toggle(&s.Spec.PublishNotReadyAddresses, true) }},
	{"externalIPs", 6, often, func(g *generator, s *corev1.Service) {
		s.Spec.ExternalIPs = nil
		for range g.IntN(3) {
			s.Spec.ExternalIPs = append(s.Spec.ExternalIPs, pick(g, append(externalAddresses, "2001:db8::1")...))
		}
	}},
	{"loadBalancerIP", 3, often, func(g *generator, s *corev1.Service) {
		s.Spec.LoadBalancerIP = pick(g, append(externalAddresses, "")...)
	}},
	{"ipMode", 3, often, func(_ *generator, s *corev1.Service) {
		proxied := len(script.ProxyAddresses(s)) > 0
		s.Status.LoadBalancer.Ingress = nil
		if !proxied {
			s.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: externalAddresses[0], IPMode: new(corev1.LoadBalancerIPModeProxy)}}
		}
	}},
	{"loadBalancerSourceRanges", 6, often, func(g *generator, s *corev1.Service) {
		outside := script.Reference(script.Ref{Name: script.Outside})
		s.Spec.LoadBalancerSourceRanges = nil
		for range g.IntN(3) {
			s.Spec.LoadBalancerSourceRanges = append(s.Spec.LoadBalancerSourceRanges,
				pick(g, outside, outside, " "+outside+" ", "0.0.0.0/0", "198.51.100.0/24", "198.51.100.7/32", "198.51.100.7/24", "2001:db8::/32"))
		}
	}},
	{"allocateLoadBalancerNodePorts", 2, often, func(_ *generator, s *corev1.Service) { toggle(&s.Spec.AllocateLoadBalancerNodePorts, new(false)) }},
	{"ipFamilyPolicy", 3, often, func(g *generator, s *corev1.Service) {
		s.Spec.IPFamilyPolicy = new(pick(g, corev1.IPFamilyPolicyPreferDualStack, corev1.IPFamilyPolicySingleStack))
	}},
	{"trafficDistribution", 2, seldom, func(g *generator, s *corev1.Service) {
		toggle(&s.Spec.TrafficDistribution, new(pick(g, "PreferClose", corev1.ServiceTrafficDistributionPreferSameNode)))
	}},
	{"ExternalName", 1, seldom, func(_ *generator, s *corev1.Service) { s.Spec.Type = corev1.ServiceTypeExternalName }},
	{"service-proxy-name", 1, seldom, func(_ *generator, s *corev1.Service) {
		toggle(&s.Labels, map[string]string{kube.ProxyNameLabel: "other"})
	}},
}

func onPort(edit func(*generator, *corev1.ServicePort)) func(*generator, *corev1.Service) {
	return func(g *generator, s *corev1.Service) { edit(g, &s.Spec.Ports[g.IntN(len(s.Spec.Ports))]) }
}

func (g *generator) changeType(s *corev1.Service) {
	s.Spec.Type = pick(g, "", corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer)
}

func (g *generator) addPort(s *corev1.Service) {
	const most = 3
	if len(s.Spec.Ports) < most {
		protocol := pick(g, corev1.ProtocolTCP, corev1.ProtocolUDP)
		s.Spec.Ports = append(s.Spec.Ports, corev1.ServicePort{Name: g.portName(), Protocol: protocol, Port: g.portNumber(), TargetPort: g.targetPort(protocol)})
	}
}

func (g *generator) portName() string {
	if g.oneIn(5) {
		return pick(g, "", "0", longest("a"), longest("b"))
	}
	return pick(g, "first", "second", "third", "fourth")
}

func (g *generator) portNumber() int32 { return pick[int32](g, 53, 53, 80, 443, 1, 65535, 30000) }

// targetPort is mostly one on which backends listen.
func (g *generator) targetPort(protocol corev1.Protocol) intstr.IntOrString {
	open := slices.DeleteFunc(script.DefaultPorts(), func(port script.Port) bool { return port.Protocol != protocol })
	switch {
	case len(open) == 0 || g.oneIn(15):
		return pick(g, intstr.FromInt32(1), intstr.FromInt32(65535), intstr.FromString("missing"))
	case g.oneIn(4):
		return intstr.FromString(pick(g, open...).Name)
	default:
		return intstr.FromInt32(pick(g, open...).Port)
	}
}
