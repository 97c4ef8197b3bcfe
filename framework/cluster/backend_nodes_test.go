package cluster

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
)

func numbered(count int) []Node {
	nodes := make([]Node, count)
	for i := range nodes {
		nodes[i].Name = fmt.Sprint("n", i)
	}
	return nodes
}

func TestALargeExistingClusterHasBackendsOnAFewNodes(t *testing.T) {
	g := NewWithT(t)
	c := &Cluster{MostBackendNodes: 5, Nodes: numbered(100)}
	g.Expect(c.BackendNodeNames()).To(HaveExactElements("n0", "n20", "n40", "n60", "n80"))
	g.Expect(c.Workers()).To(Equal(c.BackendNodes()))
	g.Expect(c.NodeNames()).To(HaveLen(100))
}

func TestATaintedNodeHasNoBackends(t *testing.T) {
	c := &Cluster{MostBackendNodes: 5, Nodes: numbered(3)}
	c.Nodes[0].Tainted = true
	NewWithT(t).Expect(names(c.Workers())).To(HaveExactElements("n1", "n2"))
}

func TestEveryNodeOfABootedClusterMayHaveBackends(t *testing.T) {
	g := NewWithT(t)
	c := &Cluster{Nodes: numbered(9)}
	c.Nodes[0].ControlPlane = true
	g.Expect(c.BackendNodes()).To(Equal(c.Nodes))
	g.Expect(c.Workers()).To(Equal(c.Nodes[1:]))
}
