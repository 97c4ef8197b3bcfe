package kind

import (
	"context"
	"fmt"
	"strings"

	"github.com/netdrill/netdrill/internal/provider/docker"
)

// seal keeps a cluster's packets on its bridge. A packet to a cluster IP that has no rule follows the default route,
// and wedges and lost nodes produce those all the time.
type seal struct {
	cluster string
	bridge  string
}

func (s *Slot) seal() seal { return seal{cluster: s.name, bridge: s.bridge()} }

// The IPv4 code is "network administratively prohibited". A TCP client sees the general one, admin-prohibited, as
// EHOSTUNREACH, which is also what a dead node gives; this one is ENETUNREACH, which nothing else in a cluster gives.
const sealRules = `
table inet %[1]s {
	chain stop {
		meta nfproto ipv4 counter reject with icmp type net-prohibited
		counter reject with icmpv6 type admin-prohibited
	}
	chain forward {
		type filter hook forward priority -10
		# An engine in a virtual machine may forward a published port's connections from another interface.
		# Other replies stay in: the host also tracks what crosses the bridge, and the answers to that can go astray.
		ct status dnat ct direction reply accept
		iifname "%[1]s" oifname != "%[1]s" jump stop
	}
	chain input {
		type filter hook input priority -10
		iifname != "%[1]s" accept
		ct state established,related accept
		icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert } accept
		jump stop
	}
}
`

// Declaring a table first makes deleting it safe whether or not it exists.
const dropRules = "table inet %[1]s\ndelete table inet %[1]s\n"

// apply puts the seal on, in one transaction. tools is an image that has nft.
func (s seal) apply(ctx context.Context, tools string) error {
	return s.nft(ctx, tools, fmt.Sprintf(dropRules+sealRules, s.bridge))
}

func (s seal) lift(ctx context.Context, tools string) error {
	return s.nft(ctx, tools, fmt.Sprintf(dropRules, s.bridge))
}

// nft runs in a container, so that the user needs no more than access to the engine.
func (s seal) nft(ctx context.Context, tools, script string) error {
	return docker.Docker("run", "--rm", "--interactive", "--name", s.cluster+"-seal", "--label", clusterLabel+"="+s.cluster,
		"--network", "host", "--cap-add", "NET_ADMIN", "--entrypoint", "nft", tools, "--file", "-",
	).WithInput(strings.NewReader(script)).Run(ctx)
}
