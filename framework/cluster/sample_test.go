package cluster_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/cluster"
)

func TestASampleHasTheBackendsNodesAndClaimsNoOther(t *testing.T) {
	g := NewWithT(t)
	whole := &cluster.Cluster{MostBackendNodes: 5}
	for i := range 1000 {
		whole.Nodes = append(whole.Nodes, cluster.Node{Host: cluster.Host{Name: fmt.Sprint("node-", i)}, Tainted: i%3 == 0})
	}
	sample := func(seed uint64) *cluster.Cluster { return whole.Sample(20, rand.New(rand.NewPCG(seed, 0))) }
	g.Expect(sample(1).NodeNames()).To(And(HaveLen(20), ContainElements(whole.BackendNodeNames())))
	g.Expect(sample(1).BackendNodeNames()).To(Equal(whole.BackendNodeNames()))
	g.Expect(sample(1).Unprobed).To(HaveLen(980))
	g.Expect(sample(2).NodeNames()).NotTo(Equal(sample(1).NodeNames()))
	g.Expect(whole.Nodes).To(HaveLen(1000))
}
