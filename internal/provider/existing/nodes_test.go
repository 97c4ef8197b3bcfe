package existing

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/framework/cluster"
)

func mixedNodes() []corev1.Node {
	var nodes []corev1.Node
	for _, name := range []string{"gpu", "cordoned", "lost", "windows", "six", "w1", "w2", "w3", "w4"} {
		node := corev1.Node{Status: corev1.NodeStatus{
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			Addresses:  []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "192.0.2.1"}},
			NodeInfo:   corev1.NodeSystemInfo{OperatingSystem: "linux"},
		}}
		node.Name = name
		nodes = append(nodes, node)
	}
	nodes[0].Spec.Taints = []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}
	nodes[1].Spec.Unschedulable = true
	nodes[2].Status.Conditions[0].Status = corev1.ConditionUnknown
	nodes[3].Status.NodeInfo.OperatingSystem = "windows"
	nodes[4].Status.Addresses[0].Address = "2001:db8::1"
	nodes[5].Spec.Taints = []corev1.Taint{{Key: "spot", Effect: corev1.TaintEffectPreferNoSchedule}}
	return nodes
}

func chosen(nodes []corev1.Node, named ...string) (*cluster.Cluster, error) {
	c := &cluster.Cluster{Context: "theirs"}
	if err := choose(c, nodes, named); err != nil {
		return nil, err
	}
	return c, nil
}

func TestEveryNodeThatCanRunAClientIsProbed(t *testing.T) {
	g := NewWithT(t)
	c, err := chosen(mixedNodes())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c.NodeNames()).To(HaveExactElements("gpu", "cordoned", "w1", "w2", "w3", "w4"))
	g.Expect(c.BackendNodeNames()).To(HaveExactElements("w1", "w2", "w3", "w4"))
	g.Expect(c.Unprobed).To(Equal([]cluster.UnprobedNode{
		{Name: "lost", Reason: "not ready"}, {Name: "windows", Reason: "not Linux"}, {Name: "six", Reason: "no IPv4 address"},
	}))
}

func TestOnlyNamedNodesAreProbed(t *testing.T) {
	g := NewWithT(t)
	c, err := chosen(mixedNodes(), "w4", "gpu", "w1")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c.NodeNames()).To(HaveExactElements("gpu", "w1", "w4"))
	g.Expect(c.BackendNodeNames()).To(HaveExactElements("w1", "w4"))
	g.Expect(c.Unprobed).To(And(HaveLen(6), HaveEach(HaveField("Reason", "not in --nodes"))))
}

func TestNodesThatCannotCarryARunAreRefused(t *testing.T) {
	g, nodes := NewWithT(t), mixedNodes()
	g.Expect(chosen(nodes, "lost", "w1", "w2")).Error().To(MatchError("the node lost cannot be used: not ready"))
	g.Expect(chosen(nodes, "w1", "w22")).Error().To(MatchError(ContainSubstring(`no node "w22"`)))
	g.Expect(chosen(nodes, "gpu", "w1")).Error().To(MatchError(ContainSubstring("and has 1")))
	g.Expect(chosen(nodes[:6])).Error().To(MatchError(ContainSubstring("and has 1")))
}
