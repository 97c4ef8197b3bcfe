package existing

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

func TestChoosingNodes(t *testing.T) {
	g := NewWithT(t)
	nodes := make([]corev1.Node, 7)
	for i := range nodes {
		nodes[i].Name = string(rune('a' + i))
		nodes[i].Status = corev1.NodeStatus{
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			Addresses:  []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "192.0.2.1"}},
			NodeInfo:   corev1.NodeSystemInfo{OperatingSystem: "linux"},
		}
	}
	nodes[0].Spec.Taints = []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}
	nodes[1].Status.Conditions[0].Status = corev1.ConditionUnknown
	nodes[2].Status.NodeInfo.OperatingSystem = "windows"

	g.Expect(choose(nodes, nil)).To(HaveExactElements(HaveField("Name", "d"), HaveField("Name", "e"), HaveField("Name", "f")))
	g.Expect(choose(nodes, []string{"g", "d"})).To(HaveExactElements(HaveField("Name", "d"), HaveField("Name", "g")))
	g.Expect(choose(nodes, []string{"a", "d"})).Error().To(MatchError(ContainSubstring("the taint gpu:NoSchedule")))
	g.Expect(choose(nodes, []string{"d", "ee"})).Error().To(MatchError(ContainSubstring(`no node "ee"`)))
	g.Expect(choose(nodes[:4], nil)).Error().To(MatchError(ContainSubstring("and has 1")))
}
