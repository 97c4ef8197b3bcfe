package model

import (
	"slices"
	"strings"
)

const zone = ".svc.cluster.local"

// ServiceName returns a Service's name in the cluster's DNS.
func ServiceName(namespace, service string) string { return service + "." + namespace + zone }

// PodName returns the name that a headless Service gives to a pod with a hostname.
func PodName(namespace, service, hostname string) string {
	return hostname + "." + ServiceName(namespace, service)
}

// shortName returns a name as a pod in its namespace would write it.
func shortName(name string) string {
	if local, inCluster := strings.CutSuffix(name, zone); inCluster {
		return local[:max(0, strings.LastIndexByte(local, '.'))]
	}
	return name
}

// named is for a look-up, and the request that may follow it to the address that it gave.
func (s State) named(client Client, target Target) Expectation {
	service, exists := s.service(target.Service)
	wholeService := target.Lookup.Name == ServiceName(s.Namespace, service.Name)
	if exists && wholeService && !service.Headless {
		var expected Expectation
		if target.Protocol != "" {
			target.Route, target.Address = ByClusterIP, service.ClusterIP
			expected = s.proxied(client, target)
		}
		expected.Records = []string{service.ClusterIP.String()}
		return expected
	}

	pods := service.ReadyEndpoints(s.Pods).Where(func(pod Pod) bool {
		hasName := pod.Subdomain == service.Name && target.Lookup.Name == PodName(s.Namespace, service.Name, pod.Hostname)
		return service.Headless && (wholeService || hasName)
	})
	var expected Expectation
	if target.Protocol != "" {
		expected = s.direct(client, pods, target.Port)
	}
	for _, pod := range pods {
		expected.Records = append(expected.Records, pod.Address.String())
	}
	slices.Sort(expected.Records)
	return expected
}
