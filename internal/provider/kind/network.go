package kind

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/netip"
	"strings"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider/docker"
)

// How the first 256 addresses of the subnet are used, in either family.
const (
	// The engine hands out the first block of 64, and the balanced addresses are another.
	blockBits = 6
	// The outside host has extra addresses: some to be many clients, one for each node to be steered to it, and a few for servers.
	firstOutsideAlias = 64
	outsideAliases    = 31
	firstSteered      = 96
	firstServer       = 124
	serverAddresses   = 3
	apiBalancer       = 127
	// These belong to no host.
	firstBalanced    = 128
	routed, unrouted = 192, 193
)

const networkCreateAttempts = 3

// bridge returns the name of the network's device.
func (s *Slot) bridge() string { return strings.Replace(s.name, "-", "", 1) }

// layBridge makes the network, with a subnet in each of the cluster's families. The engine needs one in IPv4 either way.
func (b *boot) layBridge(ctx context.Context) (err error) {
	b.subnets = map[model.Family]netip.Prefix{}
	var options []string
	if b.spec.Profile.Has(model.IPv6) {
		subnet := b.slot.ipv6Subnet()
		b.subnets[model.IPv6] = subnet
		b.cluster.SpareIPv6 = spareAddresses(subnet)
		options = append(subnetOptions(subnet), "--ipv6")
	}
	b.subnets[model.IPv4], err = b.slot.createNetwork(ctx, b.spec.Images.Node, options...)
	if err != nil {
		return err
	}
	b.cluster.Spare = spareAddresses(b.subnets[model.IPv4])
	return checkSubnet(b.subnets[model.IPv4], b.spec.Profile)
}

// createNetwork makes the cluster's network. A container can be given a chosen address only in a subnet that was named
// when the network was made, so it lets the engine find a free subnet, and then makes the network again with that.
func (s *Slot) createNetwork(ctx context.Context, tools string, options ...string) (subnet netip.Prefix, err error) {
	create := func(args ...string) error {
		return docker.Docker(append([]string{
			"network", "create", s.name, "--opt", "com.docker.network.bridge.name=" + s.bridge(),
			"--label", clusterLabel + "=" + s.name, "--label", toolsLabel + "=" + tools, "--label", cacheLabel + "=" + s.store.Path(),
			"--label", fmt.Sprint(disposableLabel, "=", !s.Keep),
		}, args...)...).Run(ctx)
	}
	for range networkCreateAttempts { // another run may take the subnet in between
		if err := create(); err != nil {
			return subnet, err
		}
		subnet, err = s.subnet(ctx)
		if err != nil {
			return subnet, err
		}
		if err := docker.Docker("network", "rm", s.name).Run(ctx); err != nil {
			return subnet, err
		}
		if err = create(append(subnetOptions(subnet), options...)...); err == nil {
			break
		}
	}
	return subnet, err
}

func subnetOptions(subnet netip.Prefix) []string {
	return []string{"--subnet", subnet.String(), "--ip-range", block(subnet, 0).String(), "--gateway", nth(subnet, 1).String()}
}

// ipv6Subnet is a private one that follows from the cluster's name, so that no two clusters share it.
func (s *Slot) ipv6Subnet() netip.Prefix {
	hash := sha256.Sum256([]byte(s.name))
	address := [16]byte{0xfd}
	copy(address[1:6], hash[:])
	return netip.PrefixFrom(netip.AddrFrom16(address), 64)
}

func (s *Slot) subnet(ctx context.Context) (netip.Prefix, error) {
	text, err := docker.Docker("network", "inspect", "--format", "{{(index .IPAM.Config 0).Subnet}}", s.name).Output(ctx)
	if err != nil {
		return netip.Prefix{}, err
	}
	return netip.ParsePrefix(text)
}

// checkSubnet refuses a subnet that the engine chose for the nodes, if the profile's cluster cannot use it.
func checkSubnet(subnet netip.Prefix, p profile.Profile) error {
	pods, services := p.PodSubnet(model.IPv4), p.ServiceSubnet(model.IPv4)
	if subnet.Bits() > 24 || subnet.Overlaps(pods) || subnet.Overlaps(services) {
		return fmt.Errorf("the engine chose the subnet %s; netdrill needs a /24 or more, outside %s and %s: change the engine's default-address-pools",
			subnet, pods, services)
	}
	return nil
}

func spareAddresses(subnet netip.Prefix) cluster.SpareAddresses {
	spare := cluster.SpareAddresses{Balanced: block(subnet, firstBalanced), Routed: nth(subnet, routed), Unrouted: nth(subnet, unrouted)}
	for i := range serverAddresses {
		spare.Servers = append(spare.Servers, nth(subnet, firstServer+i))
	}
	return spare
}

func block(subnet netip.Prefix, first int) netip.Prefix {
	return netip.PrefixFrom(nth(subnet, first), subnet.Addr().BitLen()-blockBits)
}

func nth(subnet netip.Prefix, n int) netip.Addr {
	address := subnet.Addr()
	for range n {
		address = address.Next()
	}
	return address
}
