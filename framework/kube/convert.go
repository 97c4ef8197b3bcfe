// Package kube is how the framework uses the Kubernetes API: it converts objects to the model's terms, watches them,
// and makes and removes namespaces.
package kube

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// ProxyNameLabel hands a Service to another proxy than the cluster's own.
const ProxyNameLabel = "service.kubernetes.io/service-proxy-name"

// Nodes returns what the model needs to know of a cluster's nodes.
func Nodes(c *cluster.Cluster) []model.Node {
	nodes := make([]model.Node, len(c.Nodes))
	for i, node := range c.Nodes {
		nodes[i] = model.Node{Name: node.Name, Addresses: node.Addresses, Zone: node.Zone, MoreAddresses: c.WithoutNodeClients != ""}
	}
	return nodes
}

// Pod returns what the model needs to know of a pod.
func Pod(pod *corev1.Pod) model.Pod {
	restarts := 0
	for _, container := range pod.Status.ContainerStatuses {
		restarts += int(container.RestartCount)
	}
	ended := pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
	var addresses []netip.Addr
	if !ended {
		addresses = cluster.PodAddresses(pod)
	}
	return model.Pod{
		Name:        pod.Name,
		UID:         string(pod.UID),
		Node:        pod.Spec.NodeName,
		Labels:      pod.Labels,
		Address:     model.IPv4.First(addresses...),
		IPv6:        model.IPv6.First(addresses...),
		Hostname:    pod.Spec.Hostname,
		Subdomain:   pod.Spec.Subdomain,
		Ready:       cluster.PodReady(pod),
		Terminating: pod.DeletionTimestamp != nil,
		Restarts:    restarts,
		HostNetwork: pod.Spec.HostNetwork,
		Ended:       ended,
	}
}

// Service returns what the model needs to know of a Service itself. AddSlice adds the slices that a user wrote for it.
func Service(service *corev1.Service) model.Service {
	spec := service.Spec
	clusterIPs := model.ParseAddresses(spec.ClusterIPs...)
	balancerIPs := balancerAddresses(service)
	hasIPv6 := slices.Contains(spec.IPFamilies, corev1.IPv6Protocol)
	converted := model.Service{
		Name:            service.Name,
		Selector:        spec.Selector,
		Ports:           ports(spec),
		Headless:        spec.ClusterIP == corev1.ClusterIPNone,
		DualStack:       hasIPv6,
		IPv6Only:        hasIPv6 && !slices.Contains(spec.IPFamilies, corev1.IPv4Protocol),
		ClusterIP:       model.IPv4.First(clusterIPs...),
		ClusterIPv6:     model.IPv6.First(clusterIPs...),
		BalancerIP:      model.IPv4.First(balancerIPs...),
		BalancerIPv6:    model.IPv6.First(balancerIPs...),
		SourceRanges:    prefixes(spec.LoadBalancerSourceRanges...),
		InternalLocal:   ptr.Deref(spec.InternalTrafficPolicy, "") == corev1.ServiceInternalTrafficPolicyLocal,
		ExternalLocal:   spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal,
		ClientAffinity:  spec.SessionAffinity == corev1.ServiceAffinityClientIP,
		AffinityTimeout: affinityTimeout(spec),
		PublishNotReady: spec.PublishNotReadyAddresses,
		HealthCheckPort: uint16(spec.HealthCheckNodePort),
		Uneven:          prefersSomeBackends(service),
		Prefers:         preferences[ptr.Deref(spec.TrafficDistribution, "")],
		Delegated:       Delegated(service),
	}
	if len(clusterIPs) > 0 { // no proxy handles any other Service
		converted.ExternalIPs = model.ParseAddresses(spec.ExternalIPs...)
	}
	if spec.Type == corev1.ServiceTypeExternalName {
		converted.Alias = strings.TrimSuffix(spec.ExternalName, ".")
		converted.Opaque = "an ExternalName leads out of the sealed cluster"
	}
	return converted
}

// Delegated reports whether the cluster's own proxy must leave a Service alone.
func Delegated(service *corev1.Service) bool {
	_, labelled := service.Labels[ProxyNameLabel]
	return labelled
}

func ports(spec corev1.ServiceSpec) []model.Port {
	var converted []model.Port
	for _, port := range spec.Ports {
		converted = append(converted, model.Port{
			Name:       port.Name,
			Transport:  model.Protocol(port.Protocol),
			Port:       uint16(port.Port),
			TargetPort: uint16(port.TargetPort.IntVal),
			TargetName: port.TargetPort.StrVal,
			NodePort:   uint16(port.NodePort),
		})
	}
	return converted
}

func balancerAddresses(service *corev1.Service) []netip.Addr {
	var addresses []netip.Addr
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		if ptr.Deref(ingress.IPMode, "") != corev1.LoadBalancerIPModeProxy { // that is the balancer's alone, and no node's
			addresses = append(addresses, model.ParseAddresses(ingress.IP)...)
		}
	}
	return addresses
}

func prefixes(texts ...string) []netip.Prefix {
	var ranges []netip.Prefix
	for _, text := range texts {
		if allowed, err := netip.ParsePrefix(strings.TrimSpace(text)); err == nil { // the API allows space around a source range
			ranges = append(ranges, allowed)
		}
	}
	return ranges
}

func affinityTimeout(spec corev1.ServiceSpec) time.Duration {
	config := spec.SessionAffinityConfig
	if config == nil || config.ClientIP == nil {
		return 0
	}
	return time.Duration(ptr.Deref(config.ClientIP.TimeoutSeconds, 0)) * time.Second
}

// PreferClose is the value of trafficDistribution that every release has for the same zone.
const PreferClose = "PreferClose"

var preferences = map[string]model.Preference{
	PreferClose: model.SameZone,
	corev1.ServiceTrafficDistributionPreferSameZone: model.SameZone,
	corev1.ServiceTrafficDistributionPreferSameNode: model.SameNode,
}

func prefersSomeBackends(service *corev1.Service) bool {
	return service.Spec.TrafficDistribution != nil || HasTopologyMode(service)
}

// HasTopologyMode reports whether a Service has an annotation that takes precedence over trafficDistribution.
func HasTopologyMode(service *corev1.Service) bool {
	return service.Annotations[corev1.AnnotationTopologyMode] != "" || service.Annotations[corev1.DeprecatedAnnotationTopologyAwareHints] != ""
}

func nodeStatus(node *corev1.Node) history.NodeStatus {
	evicts := func(taint corev1.Taint) bool { return taint.Effect == corev1.TaintEffectNoExecute }
	return history.NodeStatus{
		Name:     node.Name,
		Ready:    string(cluster.NodeCondition(node).Status),
		Evicting: slices.ContainsFunc(node.Spec.Taints, evicts),
	}
}
