// Package scenarios registers every scenario with Ginkgo when it is imported.
package scenarios

import (
	_ "github.com/netdrill/netdrill/scenarios/affinity" // each area registers its own
	_ "github.com/netdrill/netdrill/scenarios/connection"
	_ "github.com/netdrill/netdrill/scenarios/dns"
	_ "github.com/netdrill/netdrill/scenarios/external"
	_ "github.com/netdrill/netdrill/scenarios/node"
	_ "github.com/netdrill/netdrill/scenarios/nodeloss"
	_ "github.com/netdrill/netdrill/scenarios/policy"
	_ "github.com/netdrill/netdrill/scenarios/proxy"
	_ "github.com/netdrill/netdrill/scenarios/service"
	_ "github.com/netdrill/netdrill/scenarios/topology"
	_ "github.com/netdrill/netdrill/scenarios/udp"
	_ "github.com/netdrill/netdrill/scenarios/wedge"
)
