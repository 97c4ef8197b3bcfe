package kube

import (
	"net/netip"
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// Pod returns what the model needs to know of a pod.
func Pod(pod *corev1.Pod) model.Pod {
	restarts := 0
	for _, container := range pod.Status.ContainerStatuses {
		restarts += int(container.RestartCount)
	}
	addresses := cluster.PodAddresses(pod)
	return model.Pod{
		Name: pod.Name, UID: string(pod.UID), Node: pod.Spec.NodeName, Labels: pod.Labels,
		Address: model.IPv4.First(addresses...), IPv6: model.IPv6.First(addresses...),
		Hostname: pod.Spec.Hostname, Subdomain: pod.Spec.Subdomain,
		Ready: cluster.PodReady(pod), Terminating: pod.DeletionTimestamp != nil, Restarts: restarts,
	}
}

// Service returns what the model needs to know of a Service itself.
func Service(service *corev1.Service) model.Service {
	spec := service.Spec
	clusterIPs := cluster.Addresses(spec.ClusterIPs...)
	converted := model.Service{
		Name: service.Name, Selector: spec.Selector,
		Headless: spec.ClusterIP == corev1.ClusterIPNone, DualStack: slices.Contains(spec.IPFamilies, corev1.IPv6Protocol),
		ClusterIP: model.IPv4.First(clusterIPs...), ClusterIPv6: model.IPv6.First(clusterIPs...), ExternalIPs: cluster.Addresses(spec.ExternalIPs...),
		InternalLocal:   spec.InternalTrafficPolicy != nil && *spec.InternalTrafficPolicy == corev1.ServiceInternalTrafficPolicyLocal,
		ExternalLocal:   spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal,
		ClientAffinity:  spec.SessionAffinity == corev1.ServiceAffinityClientIP,
		PublishNotReady: spec.PublishNotReadyAddresses, HealthCheckPort: uint16(spec.HealthCheckNodePort),
	}
	converted.IPv6Only = converted.DualStack && !slices.Contains(spec.IPFamilies, corev1.IPv4Protocol)
	if config := spec.SessionAffinityConfig; config != nil && config.ClientIP != nil && config.ClientIP.TimeoutSeconds != nil {
		converted.AffinityTimeout = time.Duration(*config.ClientIP.TimeoutSeconds) * time.Second
	}
	var balanced []netip.Addr
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		balanced = append(balanced, cluster.Addresses(ingress.IP)...)
	}
	converted.BalancerIP, converted.BalancerIPv6 = model.IPv4.First(balanced...), model.IPv6.First(balanced...)
	for _, port := range spec.Ports {
		converted.Ports = append(converted.Ports, model.Port{
			Name: port.Name, Transport: model.Protocol(port.Protocol),
			Port: uint16(port.Port), TargetPort: uint16(port.TargetPort.IntVal), TargetName: port.TargetPort.StrVal, NodePort: uint16(port.NodePort),
		})
	}
	return converted
}

func sliceStatus(slice *discoveryv1.EndpointSlice, qualifier string) history.Slice {
	service := model.Service{Name: slice.Labels[discoveryv1.LabelServiceName], Namespace: qualifier}
	status := history.Slice{Name: path.Join(qualifier, slice.Name), Service: service.Key()}
	for _, endpoint := range slice.Endpoints {
		if ready := endpoint.Conditions.Ready; endpoint.TargetRef != nil && (ready == nil || *ready) {
			status.Ready = append(status.Ready, string(endpoint.TargetRef.UID))
		}
	}
	return status
}

func nodeStatus(node *corev1.Node) history.NodeStatus {
	return history.NodeStatus{
		Name: node.Name, Ready: string(cluster.NodeCondition(node).Status),
		Evicting: slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Effect == corev1.TaintEffectNoExecute }),
	}
}
