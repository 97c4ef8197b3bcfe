package kind

import (
	"context"
	"fmt"
	"net/netip"
	"strings"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/provider/cni"
	"github.com/netdrill/netdrill/internal/provider/docker"
)

// No node may steer the outside host elsewhere. A sysctl would miss eth0, which the engine makes before it sets those.
const ignoreRedirects = `table inet redirects {
	chain arriving { type filter hook input priority 0; icmp type redirect drop; icmpv6 type nd-redirect drop; }
}`

// startOutside starts the host that is on the cluster's bridge but no part of the cluster. It runs only the agent,
// and borrows the node image for its tools.
func (b *boot) startOutside(ctx context.Context) error {
	outside := &b.cluster.Outside
	create := []string{
		"create", "--name", outside.Hostname, "--label", clusterLabel + "=" + b.slot.name, "--network", b.slot.name,
		"--dns", "127.0.0.1", "--dns-search", ".", // or the engine would pass its look-ups on, round the seal
		"--cap-add", "NET_ADMIN", "--tmpfs", clients.SocketDir, "--entrypoint", clients.Program,
		b.spec.Images.Node, "serve", "--control", clients.HostSocket,
	}
	install := []string{"cp", b.spec.Images.Agent.Program, outside.Hostname + ":" + clients.Program}
	if err := docker.RunEach(ctx, create, install, []string{"start", outside.Hostname}); err != nil {
		return err
	}
	if _, err := outside.Run(ctx, "nft", ignoreRedirects); err != nil {
		return err
	}
	if err := locate(ctx, b.cluster, outside); err != nil {
		return err
	}
	for _, family := range b.cluster.Families() {
		if err := b.addressOutside(ctx, family); err != nil {
			return err
		}
	}
	return nil
}

// addressOutside gives the outside host its further addresses in one family.
func (b *boot) addressOutside(ctx context.Context, family model.Family) error {
	outside := &b.cluster.Outside
	subnet := b.subnets[family]
	spare := b.cluster.SpareIn(family)
	var flags string
	if family == model.IPv6 {
		flags = "nodad" // or the address could not be used for a second
	}
	var script strings.Builder
	claim := func(address netip.Addr) {
		fmt.Fprintf(&script, "address add %s/%d dev eth0 %s\n", address, subnet.Bits(), flags)
	}

	outside.Addresses = append(outside.Addresses, outside.AddressIn(family))
	for i := range outsideAliases {
		alias := nth(subnet, firstOutsideAlias+i)
		outside.Addresses = append(outside.Addresses, alias)
		claim(alias)
	}
	for _, server := range spare.Servers {
		claim(server)
	}
	// Routes that depend on the source let one host be a balancer that is steered to every node at once.
	for i, node := range b.cluster.Nodes {
		steered := family.First(node.Steered...)
		claim(steered)
		fmt.Fprintf(&script, `rule add from %[1]s table %[2]d
route add %[4]s via %[3]s table %[2]d
route add %[5]s via %[3]s table %[2]d
`, steered, firstSteered+i, node.AddressIn(family), spare.Balanced, spare.Routed)
	}
	return b.configureOutside(ctx, family, script.String())
}

// routeServersToPods is for a pod network that does not masquerade, and relies on its surroundings to route to it. Only the
// outside host's servers get those routes: as a client, it must know nothing of pods.
func (b *boot) routeServersToPods(ctx context.Context, routes []cni.Route) error {
	const table = firstServer
	for _, family := range b.cluster.Families() {
		var script strings.Builder
		for _, server := range b.cluster.SpareIn(family).Servers {
			fmt.Fprintf(&script, "rule add from %s table %d\n", server, table)
		}
		for _, route := range routes {
			if model.FamilyOf(route.Via) == family {
				fmt.Fprintf(&script, "route add %s via %s table %d\n", route.Pods, route.Via, table)
			}
		}
		if err := b.configureOutside(ctx, family, script.String()); err != nil {
			return err
		}
	}
	return nil
}

// configureOutside runs commands of ip in the outside host.
func (b *boot) configureOutside(ctx context.Context, family model.Family, script string) error {
	option := "-4"
	if family == model.IPv6 {
		option = "-6"
	}
	return docker.Exec(b.cluster.Outside.Hostname, "ip", option, "-batch", "-").WithInput(strings.NewReader(script)).Run(ctx)
}
