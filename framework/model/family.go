package model

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
)

// Family is an IP family.
type Family string

// The families.
const (
	IPv4 Family = "IPv4"
	IPv6 Family = "IPv6"
)

// ParseAddresses parses addresses from the API, and leaves out what is none, such as "None".
func ParseAddresses(texts ...string) []netip.Addr {
	var addresses []netip.Addr
	for _, text := range texts {
		if address, err := netip.ParseAddr(text); err == nil {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// FamilyOf returns an address's family.
func FamilyOf(address netip.Addr) Family {
	if address.Is6() {
		return IPv6
	}
	return IPv4
}

// Only returns those of the addresses that are of the family.
func (f Family) Only(addresses ...netip.Addr) []netip.Addr {
	return slices.DeleteFunc(slices.Clone(addresses), func(address netip.Addr) bool { return !address.IsValid() || FamilyOf(address) != f })
}

// First returns the first of them, or the zero address.
func (f Family) First(addresses ...netip.Addr) netip.Addr {
	first, _ := find(f.Only(addresses...), netip.Addr.IsValid)
	return first
}

// Record returns the type of the DNS records that hold the family's addresses.
func (f Family) Record() RecordType {
	if f == IPv6 {
		return AAAA
	}
	return A
}

// Netfilter returns the family as nft names it, which is also how the names of its iptables programs start.
func (f Family) Netfilter() string {
	if f == IPv6 {
		return "ip6"
	}
	return "ip"
}

// Family returns the family in which requests to the target travel.
func (t Target) Family() Family {
	switch {
	case t.Route != ByName:
		return FamilyOf(t.Address)
	case t.Lookup.Type == A:
		return IPv4
	case t.Lookup.Type == AAAA:
		return IPv6
	default:
		return FamilyOf(t.Lookup.Server.Addr())
	}
}

// MainAddress returns the pod's IPv4 address or, if it has none, its other one.
func (p Pod) MainAddress() netip.Addr { return cmp.Or(p.Address, p.IPv6) }

// Addresses returns the pod's address in each family that it has.
func (p Pod) Addresses() []netip.Addr { return inEachFamily(p.Address, p.IPv6) }

// ClusterIPs returns the Service's cluster IP in each family that it has.
func (s Service) ClusterIPs() []netip.Addr { return inEachFamily(s.ClusterIP, s.ClusterIPv6) }

// BalancerIPs returns the Service's load-balancer address in each family that it has.
func (s Service) BalancerIPs() []netip.Addr { return inEachFamily(s.BalancerIP, s.BalancerIPv6) }

// Serves reports whether the Service has a family.
func (s Service) Serves(family Family) bool {
	if family == IPv6 {
		return s.DualStack || s.Alias != ""
	}
	return !s.IPv6Only
}

func inEachFamily(v4, v6 netip.Addr) []netip.Addr { return append(IPv4.Only(v4), IPv6.Only(v6)...) }

// about returns the state in the family that a target is about. An SRV or PTR record may be of another than its query travels in.
func (s State) about(target Target) State {
	service, _ := s.Service(target.Service)
	switch kind := target.Lookup.Type; {
	case kind == SRV && service.IPv6Only, kind == PTR && strings.HasSuffix(target.Lookup.Name, reverseIPv6):
		return s.in(IPv6)
	case kind == SRV, kind == PTR:
		return s.in(IPv4)
	default:
		return s.in(target.Family())
	}
}

// in returns the state as one family sees it. Kubernetes routes each by itself, by the same rules, so the rest of the
// model knows of only one address for each thing.
func (s State) in(family Family) State {
	s.Nodes = slices.Clone(s.Nodes)
	for i, node := range s.Nodes {
		s.Nodes[i].Addresses = family.Only(node.Addresses...)
	}
	s.Services = where(s.Services, func(service Service) bool { return service.Serves(family) })
	for i, service := range s.Services {
		s.Services[i].Written = where(service.Written, func(e Endpoint) bool { return e.Family == family })
	}
	if family == IPv4 {
		return s
	}
	s.Pods = slices.Clone(s.Pods)
	for i, pod := range s.Pods {
		s.Pods[i].Address = pod.IPv6
	}
	for i, service := range s.Services {
		s.Services[i].ClusterIP = service.ClusterIPv6
		s.Services[i].BalancerIP = service.BalancerIPv6
		for j, written := range service.Written {
			service.Written[j].Pod.Address = written.Pod.IPv6
		}
	}
	return s
}
