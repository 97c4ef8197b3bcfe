package provision

import (
	"context"
	"fmt"
	"strings"

	"github.com/netdrill/netdrill/internal/clients"
	"github.com/netdrill/netdrill/internal/engine"
)

// startOutside starts the host that is on the cluster's bridge but no part of the cluster. It runs only the agent,
// and borrows the node image for its tools.
func (b *boot) startOutside(ctx context.Context) (err error) {
	outside := &b.cluster.Outside
	for _, args := range [][]string{
		{
			"create", "--name", outside.Container, "--label", clusterLabel + "=" + b.slot.name, "--network", b.slot.name,
			// The engine would otherwise pass its look-ups on, round the seal. And no node may steer it elsewhere.
			"--dns", "127.0.0.1", "--dns-search", ".",
			"--sysctl", "net.ipv4.conf.all.accept_redirects=0", "--sysctl", "net.ipv4.conf.default.accept_redirects=0",
			"--cap-add", "NET_ADMIN", "--tmpfs", clients.SocketDir, "--entrypoint", clients.Program,
			b.spec.Images.Node, "serve", "--control", clients.HostSocket,
		},
		{"cp", b.spec.Images.Agent.Program, outside.Container + ":" + clients.Program},
		{"start", outside.Container},
	} {
		if err := engine.Docker(args...).Run(ctx); err != nil {
			return err
		}
	}
	if outside.Address, err = outside.BridgeAddress(ctx); err != nil {
		return err
	}

	var script strings.Builder
	outside.Addresses = append(outside.Addresses, outside.Address)
	for i := range outsideAliases {
		alias := nth(b.subnet, firstOutsideAlias+i)
		outside.Addresses = append(outside.Addresses, alias)
		fmt.Fprintf(&script, "address add %s/%d dev eth0\n", alias, b.subnet.Bits())
	}
	// Routes that depend on the source let one host be a balancer that is steered to every node at once.
	for i, node := range b.cluster.Nodes {
		fmt.Fprintf(&script, `address add %[1]s/%[2]d dev eth0
rule add from %[1]s table %[3]d
route add %[5]s via %[4]s table %[3]d
route add %[6]s via %[4]s table %[3]d
`, node.Steered, b.subnet.Bits(), firstSteered+i, node.Address, b.cluster.Spare.Balanced, b.cluster.Spare.Routed)
	}
	return engine.Exec(outside.Container, "ip", "-batch", "-").WithInput(strings.NewReader(script.String())).Run(ctx)
}
