package existing

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/framework/cluster"
)

func clientOn(node string, ready corev1.ConditionStatus) corev1.Pod {
	pod := corev1.Pod{Spec: corev1.PodSpec{NodeName: node}}
	pod.Name = "client"
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}}
	return pod
}

func TestOnlyTheSchedulerMayLeaveANodeWithoutClients(t *testing.T) {
	g := NewWithT(t)
	var crowdedOut corev1.Pod
	crowdedOut.Status.Conditions = []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable},
	}
	ready := clientOn("a", corev1.ConditionTrue)

	g.Expect(clientsSettled([]corev1.Pod{ready, ready}, 2)).To(Succeed())
	g.Expect(clientsSettled([]corev1.Pod{ready, crowdedOut}, 2)).To(Succeed())
	g.Expect(clientsSettled([]corev1.Pod{ready, clientOn("a", corev1.ConditionFalse)}, 2)).To(
		MatchError(ContainSubstring("client on a is not ready")), "a node that cannot network a pod is broken, and not full")
	g.Expect(clientsSettled([]corev1.Pod{ready}, 2)).To(MatchError(ContainSubstring("1 of 2 exist")))
}

func TestANodeThatLacksAClientIsNotClaimedAsProbed(t *testing.T) {
	g := NewWithT(t)
	c, err := chosen(mixedNodes(), "w1", "w2", "w3")
	g.Expect(err).NotTo(HaveOccurred())
	var pods []corev1.Pod
	for _, node := range []string{"w1", "w1", "w2", "w3", "w3"} {
		pods = append(pods, clientOn(node, corev1.ConditionTrue))
	}
	full := lackingClients(c, pods)
	g.Expect(leaveOut(c, full, []string{"w2"})).To(MatchError("the node w2 cannot be used: its clients cannot be scheduled"))
	g.Expect(leaveOut(c, full, nil)).To(Succeed())
	g.Expect(c.NodeNames()).To(HaveExactElements("w1", "w3"))
	g.Expect(c.Unprobed).To(ContainElement(cluster.UnprobedNode{Name: "w2", Reason: "its clients cannot be scheduled"}))
}
