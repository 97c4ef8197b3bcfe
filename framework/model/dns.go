package model

import (
	"cmp"
	"fmt"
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

// PortName returns the name of the SRV records for one port of a Service.
func PortName(namespace, service string, port Port) string {
	return fmt.Sprintf("_%s._%s.%s", port.Name, strings.ToLower(string(port.Transport)), ServiceName(namespace, service))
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
	service, exists := s.Service(target.Service)
	if target.Lookup.Type == SRV {
		return Expectation{Records: s.portRecords(service, target.Lookup.Name)}
	}
	wholeService := target.Lookup.Name == ServiceName(cmp.Or(service.Namespace, s.Namespace), service.Name)
	if exists && wholeService && !service.Headless {
		var expected Expectation
		if target.Protocol != "" {
			target.Route = ByClusterIP
			target.Address = service.ClusterIP
			expected = s.proxied(client, target)
		}
		expected.Records = []string{service.ClusterIP.String()}
		return expected
	}

	pods := service.readyAnywhere(s.Pods).Where(func(pod Pod) bool {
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

// portRecords returns the SRV records of a name. It covers pods with hostnames, as what the others are called is
// left to the DNS server.
func (s State) portRecords(service Service, name string) []string {
	port, named := find(service.Ports, func(port Port) bool { return name == PortName(s.Namespace, service.Name, port) })
	if !named {
		return nil
	}
	if !service.Headless {
		return []string{fmt.Sprintf("%s:%d", ServiceName(s.Namespace, service.Name), port.Port)}
	}
	var records []string
	for _, pod := range service.ReadyEndpoints(s.Pods) {
		records = append(records, fmt.Sprintf("%s:%d", PodName(s.Namespace, service.Name, pod.Hostname), port.TargetPort))
	}
	slices.Sort(records)
	return records
}
