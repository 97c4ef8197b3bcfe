package background

import (
	"fmt"

	"github.com/netdrill/netdrill/framework/profile"
)

// What a cluster on one machine takes, with some to spare. docs/results.md has the measurements.
const (
	kib = 1 << 10
	mib = 1 << 20

	bytesPerNode = 700 * mib
	// A Service takes memory in each control plane, and in each node's proxy and kernel.
	bytesPerControlPlane = 150 * kib
	bytesPerProxy        = 60 * kib
	// programmedPerCore is how many Services, counted once for each node, one core lets the proxies take in within minutes.
	programmedPerCore = 20_000
	// spareAddresses are cluster IPs that are left for the scenarios.
	spareAddresses = 200
)

// Machine is the one that runs all of a cluster's nodes.
type Machine struct {
	Cores       int
	MemoryBytes int64
}

// CheckRoom refuses more Services than a profile's cluster can hold on a machine.
func CheckRoom(count int, p profile.Profile, machine Machine) error {
	nodes := int64(len(p.Nodes.Names()))
	perService := int64(len(p.Nodes.ControlPlaneNames()))*bytesPerControlPlane + nodes*bytesPerProxy
	subnet := p.ServiceSubnet(p.MainFamily())
	const mostBits = 20 // the API server uses no more of a subnet
	for _, limit := range []struct {
		most int64
		of   string
	}{
		{1<<min(subnet.Addr().BitLen()-subnet.Bits(), mostBits) - spareAddresses, "the Services' subnet " + subnet.String()},
		{(machine.MemoryBytes - nodes*bytesPerNode) / perService, fmt.Sprintf("this machine's %d MiB of memory", machine.MemoryBytes/mib)},
		{int64(machine.Cores) * programmedPerCore / nodes, fmt.Sprintf("this machine's %d cores", machine.Cores)},
	} {
		if count > 0 && int64(count) > limit.most {
			return fmt.Errorf("%d Services on %d nodes are too many for %s: the most is %d", count, nodes, limit.of, max(limit.most, 0))
		}
	}
	return nil
}
