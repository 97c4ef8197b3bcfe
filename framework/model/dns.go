package model

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Domain is the zone of a cluster's DNS.
type Domain string

// UsualDomain is what the zero Domain stands for.
const UsualDomain Domain = "cluster.local"

// servicesLabel stands between a Service's namespace and the domain.
const servicesLabel = ".svc."

// ServiceName returns a Service's name in the cluster's DNS.
func (d Domain) ServiceName(namespace, service string) string {
	return service + "." + namespace + servicesLabel + string(cmp.Or(d, UsualDomain))
}

// PodName returns the name that a headless Service gives to a pod with a hostname.
func (d Domain) PodName(namespace, service, hostname string) string {
	return hostname + "." + d.ServiceName(namespace, service)
}

// PortName returns the name of the SRV records for one port of a Service.
func (d Domain) PortName(namespace, service string, port Port) string {
	return fmt.Sprintf("_%s._%s.%s", port.Name, strings.ToLower(string(port.Transport)), d.ServiceName(namespace, service))
}

// DNSAt returns what reports call a DNS server, as a place.
func DNSAt(server netip.Addr) string { return "DNS at " + server.String() }

// reverseIPv6 is the zone of the PTR records of IPv6 addresses.
const reverseIPv6 = "ip6.arpa"

// ReverseName returns the name of an address's PTR record.
func ReverseName(address netip.Addr) string {
	var name strings.Builder
	for _, octet := range slices.Backward(address.AsSlice()) {
		if address.Is4() {
			fmt.Fprintf(&name, "%d.", octet)
		} else {
			fmt.Fprintf(&name, "%x.%x.", octet&0x0f, octet>>4)
		}
	}
	if address.Is4() {
		return name.String() + "in-addr.arpa"
	}
	return name.String() + reverseIPv6
}

// shortName returns a name as a pod in its namespace would write it.
func shortName(name string) string {
	if end := strings.LastIndex(name, servicesLabel); end >= 0 {
		local := name[:end]
		return local[:max(0, strings.LastIndexByte(local, '.'))]
	}
	return name
}

// named is for a look-up, and the request that may follow it to the address that it gave.
func (s State) named(client Client, target Target) Expectation {
	service, _ := s.Service(target.Service)
	switch target.Lookup.Type {
	case SRV:
		return Expectation{Records: s.about(target).portRecords(target.Service, target.Lookup.Name)}
	case PTR:
		return Expectation{Records: s.about(target).reverseRecords(target.Service, target.Lookup.Name)}
	case CNAME:
		return Expectation{Records: where([]string{service.Alias}, func(alias string) bool { return alias != "" })}
	case AsResolver:
		var records []string
		for _, family := range []Family{IPv4, IPv6} {
			target.Lookup.Type = family.Record()
			records = append(records, s.named(client, target).Records...)
		}
		slices.Sort(records)
		return Expectation{Records: records}
	default:
		return s.in(target.Family()).addressed(client, s.unaliased(service, target))
	}
}

// unaliased returns a look-up of an ExternalName Service as one of the Service for which it stands. Any other name is
// beyond the model.
func (s State) unaliased(service Service, target Target) Target {
	if meant, known := find(s.Services, func(other Service) bool { return s.nameOf(other) == service.Alias }); known {
		target.Service = meant.Key()
		target.Lookup.Name = service.Alias
	}
	return target
}

func (s State) nameOf(service Service) string {
	return s.Domain.ServiceName(cmp.Or(service.Namespace, s.Namespace), service.Name)
}

// PodName returns the name that a headless Service gives to a pod, or "" if it gives none of the pod's choosing.
func (s State) PodName(service Service, pod Pod) string {
	if !service.Headless || pod.Subdomain != service.Name || pod.Hostname == "" {
		return ""
	}
	return pod.Hostname + "." + s.nameOf(service)
}

// addressed is for a look-up of addresses, in a state of one family.
func (s State) addressed(client Client, target Target) Expectation {
	service, exists := s.Service(target.Service)
	wholeService := target.Lookup.Name == s.nameOf(service)
	if exists && wholeService && !service.Headless && service.Alias == "" {
		var expected Expectation
		if target.Protocol != "" {
			target.Route = ByClusterIP
			target.Address = service.ClusterIP
			expected = s.policed(client, target, s.proxied(client, target))
		}
		expected.Records = []string{service.ClusterIP.String()}
		return expected
	}

	pods := service.readyAnywhere(s.Pods).Where(func(pod Pod) bool {
		return service.Headless && pod.Address.IsValid() && (wholeService || target.Lookup.Name == s.PodName(service, pod))
	})
	var expected Expectation
	if target.Protocol != "" {
		expected = s.direct(client, pods, target.Port)
		expected.Tolerated = s.sharingSockets(expected.Backends, target.Protocol.Transport())
		expected = s.policed(client, target, expected)
	}
	for _, pod := range pods {
		expected.Records = append(expected.Records, pod.Address.String())
	}
	slices.Sort(expected.Records)
	expected.Records = slices.Compact(expected.Records) // pods in one node's network share an address
	return expected
}

// portRecords returns the SRV records of a name. It covers pods with hostnames, as what the others are called is
// left to the DNS server.
func (s State) portRecords(key, name string) []string {
	service, _ := s.Service(key)
	namespace := cmp.Or(service.Namespace, s.Namespace)
	port, named := find(service.Ports, func(port Port) bool { return name == s.Domain.PortName(namespace, service.Name, port) })
	if !named {
		return nil
	}
	if !service.Headless {
		return []string{fmt.Sprintf("%s:%d", s.nameOf(service), port.Port)}
	}
	var records []string
	for _, e := range where(service.endpoints(s.Pods, port), func(e endpoint) bool { return e.ready }) {
		records = append(records, fmt.Sprintf("%s:%d", s.PodName(service, e.pod), e.port))
	}
	slices.Sort(records)
	return slices.Compact(records)
}

// reverseRecords returns the PTR records of a Service's cluster IP, or of a pod to which it gives a name.
func (s State) reverseRecords(key, name string) (records []string) {
	service, _ := s.Service(key)
	if slices.ContainsFunc(service.ClusterIPs(), reverseOf(name)) {
		records = append(records, s.nameOf(service))
	}
	for _, pod := range service.readyAnywhere(s.Pods) {
		if s.PodName(service, pod) != "" && slices.ContainsFunc(pod.Addresses(), reverseOf(name)) {
			records = append(records, s.PodName(service, pod))
		}
	}
	return records
}

func reverseOf(name string) func(netip.Addr) bool {
	return func(address netip.Addr) bool { return ReverseName(address) == name }
}

// askable reports whether DNS can carry the name. An SRV record's first label is a port's name after an underscore.
func (l Lookup) askable() bool {
	const longestLabel = 63
	label, _, _ := strings.Cut(l.Name, ".")
	return len(label) <= longestLabel
}

// unknownName says why the DNS specification does not settle a look-up, or returns "".
func (s State) unknownName(service Service, target Target) string {
	ready := service.readyAnywhere(s.Pods)
	isAsked := func(pod Pod) bool { return slices.ContainsFunc(pod.Addresses(), reverseOf(target.Lookup.Name)) }
	alsoNames := func(other Service) bool {
		return other.Key() != service.Key() && other.Headless && slices.ContainsFunc(other.readyAnywhere(s.Pods), isAsked)
	}
	switch {
	case !service.Headless:
		return ""
	case target.Lookup.Type == SRV && slices.ContainsFunc(ready, func(pod Pod) bool { return s.PodName(service, pod) == "" }):
		return "the DNS server chooses what to call a pod that has no hostname in the Service"
	case target.Lookup.Type == PTR && slices.ContainsFunc(s.Services, alsoNames):
		return "the DNS server chooses what another headless Service calls the pod"
	case target.Protocol != "" && slices.ContainsFunc(ready, func(pod Pod) bool { return !pod.listens(target.Protocol.Transport(), target.Port) }):
		return "not all its pods listen on that port"
	default:
		return ""
	}
}
