package replay

import (
	"errors"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

// An address in a script is only a name. Each stands for one of the sealed cluster's own, the same one throughout, so
// that no script can aim traffic anywhere else, and scripts that run together cannot collide.

// outsideBits is the size of the block that holds the outside host's further addresses, and no node's.
const outsideBits = 6

// localize replaces a Service's addresses, and such of its node ports as another script has.
func (p *play) localize(spec *corev1.ServiceSpec) error {
	var failures []error
	replace := func(text *string, by func(string, model.Family) (netip.Addr, error)) {
		written, err := netip.ParseAddr(*text)
		if family := model.FamilyOf(written); err == nil && slices.Contains(p.cluster.Families(), family) {
			address, err := by(*text, family)
			*text = address.String()
			failures = append(failures, err)
		}
	}
	reserve := func(port *int32) {
		if *port != 0 {
			slot, err := p.leases.slot(p.pools.nodePorts, strconv.Itoa(int(*port)), int(*port)-firstNodePort)
			*port = int32(firstNodePort + slot)
			failures = append(failures, err)
		}
	}

	if spec.ClusterIP == "" && len(spec.ClusterIPs) > 0 {
		spec.ClusterIP = spec.ClusterIPs[0]
	}
	spec.ClusterIPs = nil
	spec.LoadBalancerClass = nil
	if spec.Type == corev1.ServiceTypeLoadBalancer {
		spec.LoadBalancerClass = new(balancerClass)
	}
	replace(&spec.ClusterIP, p.clusterAddress)
	replace(&spec.LoadBalancerIP, p.externalAddress)
	for i, text := range spec.ExternalIPs {
		replace(&spec.ExternalIPs[i], p.externalAddress)
		if name, refers := script.Referred(text); refers {
			node, err := p.cluster.Node(name.Name)
			spec.ExternalIPs[i] = node.AddressIn(p.cluster.MainFamily()).String()
			failures = append(failures, err)
		}
	}
	for i, text := range spec.LoadBalancerSourceRanges {
		spec.LoadBalancerSourceRanges[i] = p.localRange(text)
	}
	reserve(&spec.HealthCheckNodePort)
	for i := range spec.Ports {
		reserve(&spec.Ports[i].NodePort)
	}
	return errors.Join(failures...)
}

// localRange fills in a reference to the outside host's addresses.
func (p *play) localRange(text string) string {
	return strings.Replace(text, script.Reference(script.Ref{Name: script.Outside}), p.outsideRange().String(), 1)
}

func (p *play) outsideRange() netip.Prefix {
	steered := p.cluster.MainFamily().First(p.cluster.Nodes[0].Steered...)
	return netip.PrefixFrom(steered, steered.BitLen()-outsideBits).Masked()
}

func (p *play) clusterAddress(name string, family model.Family) (netip.Addr, error) {
	slot, err := p.leases.slot(p.pools.clusterIPs, name, 0)
	return after(p.cluster.Profile.ServiceSubnet(family).Addr(), firstClusterIP+slot), err
}

// externalAddress returns one that the outside host can steer to any node.
func (p *play) externalAddress(name string, family model.Family) (netip.Addr, error) {
	slot, err := p.leases.slot(p.pools.external, name, 0)
	return after(p.cluster.SpareIn(family).Balanced.Addr(), slot), err
}

// unroutedAddress returns an address on the cluster's bridge that no host has, for an endpoint that is no backend.
func (p *play) unroutedAddress(text string) (string, error) {
	written, malformed := netip.ParseAddr(text)
	if isOurs := malformed == nil && slices.Contains(p.cluster.Families(), model.FamilyOf(written)); !isOurs {
		return text, nil
	}
	slot, err := p.leases.slot(p.pools.unrouted, text, 0)
	return after(p.cluster.SpareIn(model.FamilyOf(written)).Unrouted, slot).String(), err
}

func after(address netip.Addr, steps int) netip.Addr {
	for range steps {
		address = address.Next()
	}
	return address
}
