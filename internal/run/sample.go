package run

import (
	"hash/crc32"
	"math/rand/v2"
	"slices"

	"github.com/netdrill/netdrill/framework/cluster"
)

// mostNodes is how many a scenario probes from, at rates that were set for a few. Each scenario gets others.
const mostNodes = 20

// clusterFor returns the cluster as a scenario is to see it.
func (r *run) clusterFor(id string, seed int64) *cluster.Cluster {
	whole := r.provided.Cluster
	if whole.MostBackendNodes == 0 || slices.ContainsFunc(r.scenarios, func(s Scenario) bool { return s.ID == id && s.EveryNode }) {
		return whole
	}
	return whole.Sample(mostNodes, rand.New(rand.NewPCG(uint64(seed), uint64(crc32.ChecksumIEEE([]byte(id))))))
}
