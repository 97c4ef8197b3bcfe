package profile

import (
	"net/netip"
	"slices"

	"github.com/netdrill/netdrill/framework/model"
)

// Subnets are those that a kind config chose, at most one in each family.
type Subnets struct {
	Pods     []netip.Prefix `json:"pods,omitempty"`
	Services []netip.Prefix `json:"services,omitempty"`
}

var defaultSubnets = Subnets{
	Pods:     []netip.Prefix{netip.MustParsePrefix("10.244.0.0/16"), netip.MustParsePrefix("fd00:10:244::/56")},
	Services: []netip.Prefix{netip.MustParsePrefix("10.96.0.0/16"), netip.MustParsePrefix("fd00:10:96::/112")},
}

// PodSubnet returns the subnet of the cluster's pods in a family.
func (p Profile) PodSubnet(family model.Family) netip.Prefix {
	return firstIn(family, slices.Concat(p.Subnets.Pods, defaultSubnets.Pods))
}

// ServiceSubnet returns the subnet of the cluster IPs in a family.
func (p Profile) ServiceSubnet(family model.Family) netip.Prefix {
	return firstIn(family, slices.Concat(p.Subnets.Services, defaultSubnets.Services))
}

func firstIn(family model.Family, subnets []netip.Prefix) netip.Prefix {
	for _, subnet := range subnets {
		if model.FamilyOf(subnet.Addr()) == family {
			return subnet
		}
	}
	return netip.Prefix{}
}

func (p Profile) validateSubnets() error {
	for _, family := range []model.Family{model.IPv4, model.IPv6} {
		if pods, services := p.PodSubnet(family), p.ServiceSubnet(family); pods.Overlaps(services) {
			return at("podSubnet", "serviceSubnet").errorf("the pods' subnet %s overlaps the Services' subnet %s", pods, services)
		}
	}
	return nil
}
