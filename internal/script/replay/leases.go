package replay

import (
	"fmt"
	"slices"
	"sync"
)

const (
	firstNodePort, nodePorts = 30000, 2768
	// Kubernetes hands out the first 256 cluster IPs last, and has only some of the very first in use.
	firstClusterIP, clusterIPs = 32, 224
	externalAddresses          = 64
	unroutedAddresses          = 60
	hostGroups                 = 120
)

// pools hold what scripts may ask for by number, but cannot share.
type pools struct{ nodePorts, clusterIPs, external, unrouted, hostGroups *pool }

func newPools() pools {
	sized := func(what string, size int) *pool { return &pool{what: what, taken: make([]bool, size)} }
	return pools{
		sized("node ports", nodePorts), sized("chosen cluster IPs", clusterIPs),
		sized("external addresses", externalAddresses), sized("endpoint addresses that are no backend's", unroutedAddresses),
		sized("workloads in the nodes' network", hostGroups),
	}
}

type pool struct {
	what  string
	mu    sync.Mutex
	taken []bool
}

// take returns the wanted slot or, if that is not free, the first that is.
func (p *pool) take(wanted int) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if wanted < 0 || wanted >= len(p.taken) || p.taken[wanted] {
		wanted = slices.Index(p.taken, false)
	}
	if wanted < 0 {
		return 0, fmt.Errorf("there is room for only %d %s", len(p.taken), p.what)
	}
	p.taken[wanted] = true
	return wanted, nil
}

// leases are the slots that one play has, by what its script calls them.
type leases map[lease]int

type lease struct {
	pool *pool
	name string
}

// slot returns the one that a name stands for, and takes it at the name's first use.
func (l leases) slot(from *pool, name string, wanted int) (int, error) {
	if slot, leased := l[lease{from, name}]; leased {
		return slot, nil
	}
	slot, err := from.take(wanted)
	if err == nil {
		l[lease{from, name}] = slot
	}
	return slot, err
}

func (l leases) release() {
	for lease, slot := range l {
		lease.pool.mu.Lock()
		lease.pool.taken[slot] = false
		lease.pool.mu.Unlock()
	}
	clear(l)
}
