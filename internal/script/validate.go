package script

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/netdrill/netdrill/framework/model"
)

// This file checks the rules that every release's API server has. Any others are left to the cluster's own.

// ControlService is the name of the Service that netdrill itself keeps beside a script's.
const ControlService = "netdrill-control"

const (
	firstNodePort   = 30000
	lastNodePort    = 32767
	longestAffinity = 86400
)

var protocols = []corev1.Protocol{corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP}

func first(problems field.ErrorList) error {
	if len(problems) == 0 {
		return nil
	}
	return problems[0]
}

func invalid[T any](path *field.Path, value T, reasons []string) field.ErrorList {
	if len(reasons) == 0 {
		return nil
	}
	return field.ErrorList{field.Invalid(path, value, reasons[0])}
}

func unless[T any](valid bool, path *field.Path, value T, reason string) field.ErrorList {
	if valid {
		return nil
	}
	return invalid(path, value, []string{reason})
}

func oneOf[T ~string](path *field.Path, value T, choices ...T) field.ErrorList {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return field.ErrorList{field.NotSupported(path, value, choices)}
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func checkNamespace(name string) field.ErrorList {
	return invalid(field.NewPath("metadata", "namespace"), name, validation.IsDNS1123Label(cmp.Or(name, metav1.NamespaceDefault)))
}

func checkMeta(meta metav1.ObjectMeta, checkName func(string) []string) field.ErrorList {
	path := field.NewPath("metadata")
	return slices.Concat(
		invalid(path.Child("name"), meta.Name, checkName(meta.Name)),
		unless(meta.Name != ControlService, path.Child("name"), meta.Name, "netdrill keeps that name for itself"),
		checkNamespace(meta.Namespace),
		metavalidation.ValidateLabels(meta.Labels, path.Child("labels")),
	)
}

func checkPortNumber(path *field.Path, number int32) field.ErrorList {
	return invalid(path, number, validation.IsValidPortNum(int(number)))
}

func (w *World) checkBackend(b Backend) error {
	meta := metav1.ObjectMeta{Name: b.Ref().Name, Namespace: b.Group.Namespace, Labels: b.Labels}
	problems := checkMeta(meta, validation.IsDNS1123Label)
	for i, port := range b.Ports {
		path := field.NewPath("ports").Index(i)
		problems = slices.Concat(problems, checkPortNumber(path.Child("port"), port.Port),
			oneOf(path.Child("protocol"), port.Protocol, corev1.ProtocolTCP, corev1.ProtocolUDP))
		if port.Name != "" {
			unique := !slices.ContainsFunc(b.Ports[:i], func(other Port) bool { return other.Name == port.Name })
			problems = slices.Concat(problems, invalid(path.Child("name"), port.Name, validation.IsValidPortName(port.Name)),
				unless(unique, path.Child("name"), port.Name, "another port has that name"))
		}
	}
	return first(problems)
}

func (w *World) checkService(service, old *corev1.Service) error {
	spec := service.Spec
	path := field.NewPath("spec")
	headless := spec.ClusterIP == corev1.ClusterIPNone
	externalName := spec.Type == corev1.ServiceTypeExternalName
	balanced := spec.Type == corev1.ServiceTypeLoadBalancer
	onNodes := balanced || spec.Type == corev1.ServiceTypeNodePort
	sameKind := old == nil || externalName || old.Spec.Type == corev1.ServiceTypeExternalName || headless == (old.Spec.ClusterIP == corev1.ClusterIPNone)
	timeout := orZero(orZero(orZero(spec.SessionAffinityConfig).ClientIP).TimeoutSeconds)
	lacked := func(family corev1.IPFamily) bool { return !w.profile.Has(model.Family(family)) }
	hasFamilies := w.profile.DualStack() || !slices.ContainsFunc(spec.IPFamilies, lacked) && orZero(spec.IPFamilyPolicy) != corev1.IPFamilyPolicyRequireDualStack
	return first(slices.Concat(
		checkMeta(service.ObjectMeta, validation.IsDNS1123Label),
		metavalidation.ValidateLabels(spec.Selector, path.Child("selector")),
		oneOf(path.Child("type"), spec.Type, corev1.ServiceTypeClusterIP, corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeExternalName),
		oneOf(path.Child("sessionAffinity"), spec.SessionAffinity, corev1.ServiceAffinityNone, corev1.ServiceAffinityClientIP),
		oneOf(path.Child("externalTrafficPolicy"), spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster, corev1.ServiceExternalTrafficPolicyLocal),
		oneOf(path.Child("internalTrafficPolicy"), orZero(spec.InternalTrafficPolicy), corev1.ServiceInternalTrafficPolicyCluster, corev1.ServiceInternalTrafficPolicyLocal),
		unless(len(spec.Ports) > 0 || headless || externalName, path.Child("ports"), "", "a Service with a cluster IP needs a port"),
		unless(!externalName || spec.ExternalName != "", path.Child("externalName"), "", "the type ExternalName needs it"),
		unless(!headless || !onNodes, path.Child("clusterIP"), spec.ClusterIP, "a Service on the nodes' ports cannot be headless"),
		unless(sameKind, path.Child("clusterIP"), spec.ClusterIP, "a Service cannot become, or stop being, headless: delete it first"),
		unless(spec.ExternalTrafficPolicy == "" || onNodes || len(spec.ExternalIPs) > 0, path.Child("externalTrafficPolicy"), spec.ExternalTrafficPolicy,
			"it is only for a Service with node ports or external addresses"),
		unless(len(spec.LoadBalancerSourceRanges) == 0 || balanced, path.Child("loadBalancerSourceRanges"), spec.LoadBalancerSourceRanges, "it is only for the type LoadBalancer"),
		unless(timeout >= 0 && timeout <= longestAffinity, path.Child("sessionAffinityConfig", "clientIP", "timeoutSeconds"), timeout, "it must be from 1 to 86400"),
		unless(hasFamilies, path.Child("ipFamilies"), spec.IPFamilies, fmt.Sprintf("%s has only %s", w.profile.Name, w.profile.MainFamily())),
		checkServicePorts(path.Child("ports"), spec.Ports, onNodes),
		w.checkServiceAddresses(path, spec),
	))
}

func checkServicePorts(path *field.Path, ports []corev1.ServicePort, onNodes bool) (problems field.ErrorList) {
	for i, port := range ports {
		path := path.Index(i)
		target := port.TargetPort
		repeats := func(same func(corev1.ServicePort) bool) bool { return slices.ContainsFunc(ports[:i], same) }
		problems = slices.Concat(problems,
			checkPortNumber(path.Child("port"), port.Port),
			oneOf(path.Child("protocol"), port.Protocol, protocols...),
			unless(port.Name != "" || len(ports) == 1, path.Child("name"), "", "each of several ports needs a name"),
			invalid(path.Child("name"), port.Name, validation.IsDNS1123Label(cmp.Or(port.Name, "none"))),
			unless(!repeats(func(other corev1.ServicePort) bool { return other.Name == port.Name }), path.Child("name"), port.Name, "another port has that name"),
			unless(!repeats(func(other corev1.ServicePort) bool {
				return other.Port == port.Port && Protocol(other.Protocol) == Protocol(port.Protocol)
			}), path.Child("port"), port.Port, "another port has that number and protocol"),
			unless(port.NodePort == 0 || onNodes, path.Child("nodePort"), port.NodePort, "it is only for the types NodePort and LoadBalancer"),
			unless(port.NodePort == 0 || port.NodePort >= firstNodePort && port.NodePort <= lastNodePort, path.Child("nodePort"), port.NodePort, "it must be from 30000 to 32767"),
		)
		if target.Type == intstr.String && target.StrVal != "" {
			problems = append(problems, invalid(path.Child("targetPort"), target.StrVal, validation.IsValidPortName(target.StrVal))...)
		} else if target.IntVal != 0 {
			problems = append(problems, checkPortNumber(path.Child("targetPort"), target.IntVal)...)
		}
	}
	return problems
}

func (w *World) checkServiceAddresses(path *field.Path, spec corev1.ServiceSpec) field.ErrorList {
	problems := slices.Concat(
		unless(spec.ClusterIP == "" || spec.ClusterIP == corev1.ClusterIPNone || isAddress(spec.ClusterIP), path.Child("clusterIP"), spec.ClusterIP, "it must be an address, or None"),
		unless(spec.LoadBalancerIP == "" || isAddress(spec.LoadBalancerIP), path.Child("loadBalancerIP"), spec.LoadBalancerIP, "it must be an address"),
	)
	for i, text := range spec.ExternalIPs {
		node, refers := Referred(text)
		valid := isAddress(text) || refers && w.checkNode(node.String()) == nil
		problems = append(problems, unless(valid, path.Child("externalIPs").Index(i), text, "it must be an address, or a node's, such as $(worker)")...)
	}
	for i, text := range spec.LoadBalancerSourceRanges {
		problems = append(problems, checkRange(path.Child("loadBalancerSourceRanges").Index(i), strings.TrimSpace(text))...)
	}
	return problems
}

func isAddress(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Zone() == "" && !address.Is4In6()
}

func (w *World) checkEndpoints(endpoints *Endpoints) error {
	problems := checkMeta(endpoints.ObjectMeta, validation.IsDNS1123Subdomain)
	for i, subset := range endpoints.Subsets {
		path := field.NewPath("subsets").Index(i)
		for j, port := range subset.Ports {
			path := path.Child("ports").Index(j)
			problems = slices.Concat(problems, checkPortNumber(path.Child("port"), port.Port), oneOf(path.Child("protocol"), port.Protocol, protocols...),
				unless(port.Name != "" || len(subset.Ports) == 1, path.Child("name"), "", "each of several ports needs a name"))
		}
		for _, address := range slices.Concat(subset.Addresses, subset.NotReadyAddresses) {
			if err := w.checkEndpointAddress(address.IP, discoveryv1.AddressType(w.FamilyOf(address.IP))); err != nil {
				problems = append(problems, field.Invalid(path.Child("addresses"), address.IP, err.Error()))
			}
		}
	}
	return first(problems)
}

// FamilyOf returns that of an address in Endpoints. A reference is in the main one, unless its backend stands for an address.
func (w *World) FamilyOf(text string) model.Family {
	if address, err := netip.ParseAddr(text); err == nil {
		return model.FamilyOf(address)
	}
	backend, _ := Referred(text)
	return cmp.Or(w.Backends[backend].StandsFor, w.profile.MainFamily())
}

func checkPolicy(policy *networkingv1.NetworkPolicy) error {
	problems := slices.Concat(
		checkMeta(policy.ObjectMeta, validation.IsDNS1123Subdomain),
		metavalidation.ValidateLabelSelector(&policy.Spec.PodSelector, metavalidation.LabelSelectorValidationOptions{}, field.NewPath("spec", "podSelector")),
	)
	for _, peer := range PeersOf(policy) {
		if peer.IPBlock != nil {
			problems = append(problems, checkRange(field.NewPath("spec"), peer.IPBlock.CIDR)...)
		}
	}
	return first(problems)
}

func checkRange(path *field.Path, text string) field.ErrorList {
	_, err := netip.ParsePrefix(text)
	return unless(err == nil || text == Reference(Ref{Name: Outside}), path, text, "it must be a range such as 10.0.0.0/8, or $(outside)")
}

func (w *World) checkSlice(slice, old *discoveryv1.EndpointSlice) error {
	kind := field.NewPath("addressType")
	problems := slices.Concat(
		checkMeta(slice.ObjectMeta, validation.IsDNS1123Subdomain),
		unless(Owner(slice).Name != "" && Owner(slice).Name != ControlService, field.NewPath("metadata", "labels"), slice.Labels, "the label "+discoveryv1.LabelServiceName+" must name its Service"),
		unless(slice.AddressType != "", kind, "", "it must be IPv4, IPv6 or FQDN"),
		oneOf(kind, slice.AddressType, discoveryv1.AddressTypeIPv4, discoveryv1.AddressTypeIPv6, discoveryv1.AddressTypeFQDN),
		unless(old == nil || old.AddressType == slice.AddressType, kind, slice.AddressType, "it cannot change"),
	)
	for i, port := range slice.Ports {
		path := field.NewPath("ports").Index(i)
		name := orZero(port.Name)
		unique := !slices.ContainsFunc(slice.Ports[:i], func(other discoveryv1.EndpointPort) bool { return orZero(other.Name) == name })
		problems = slices.Concat(problems, oneOf(path.Child("protocol"), orZero(port.Protocol), protocols...),
			invalid(path.Child("name"), name, validation.IsDNS1123Label(cmp.Or(name, "none"))),
			unless(unique, path.Child("name"), name, "another port has that name"))
	}
	for i, endpoint := range slice.Endpoints {
		path := field.NewPath("endpoints").Index(i).Child("addresses")
		problems = append(problems, unless(len(endpoint.Addresses) > 0, path, "", "an endpoint needs an address")...)
		for j, text := range endpoint.Addresses {
			if err := w.checkEndpointAddress(text, slice.AddressType); err != nil {
				problems = append(problems, field.Invalid(path.Index(j), text, err.Error()))
			}
		}
	}
	return first(problems)
}

func (w *World) checkEndpointAddress(text string, kind discoveryv1.AddressType) error {
	backend, refers := Referred(text)
	is6 := kind == discoveryv1.AddressTypeIPv6
	switch {
	case refers && !w.profile.Has(model.Family(kind)):
		return fmt.Errorf("backends have no %s address on %s", kind, w.profile.Name)
	case refers:
		_, err := w.running(backend)
		return err
	case kind != discoveryv1.AddressTypeFQDN && (!isAddress(text) || netip.MustParseAddr(text).Is6() != is6):
		return fmt.Errorf("it must be an %s address, or a backend's, such as $(web-0)", kind)
	default:
		return nil
	}
}
