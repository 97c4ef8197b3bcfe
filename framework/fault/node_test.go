package fault

import (
	"testing"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

func (c testCluster) updateNode(node *corev1.Node) {
	_, err := c.api.CoreV1().Nodes().Update(c.t.Context(), node, metav1.UpdateOptions{})
	NewWithT(c.t).Expect(err).NotTo(HaveOccurred())
}

func (c testCluster) renewLease(at metav1.MicroTime) {
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: worker}, Spec: coordinationv1.LeaseSpec{RenewTime: &at}}
	_, err := c.api.CoordinationV1().Leases(corev1.NamespaceNodeLease).Update(c.t.Context(), lease, metav1.UpdateOptions{})
	NewWithT(c.t).Expect(err).NotTo(HaveOccurred())
}

func TestKillNode(t *testing.T) {
	testProofs(t, KillNode, func(testCluster) {},
		proofCase{name: "it does not stop", beforeInject: func(c testCluster) { c.ignoresKill = true }, injectErr: "it is running", healErr: "should have been dead"},
		proofCase{name: "it started meanwhile", beforeHeal: func(c testCluster) { c.off = false }, healErr: "should have been dead"},
		proofCase{
			name:       "it does not become ready",
			beforeHeal: func(c testCluster) { c.updateNode(nodeWithReadiness(corev1.ConditionFalse)) },
			healErr:    "is not ready",
		},
	)
}

func TestANodeUnderKindnetIsBackOnlyWithItsRoutes(t *testing.T) {
	const routes = "route show exact 10.244.2.0/24"
	underKindnet := func(c testCluster) {
		c.Profile.CNI.Name = profile.Kindnet
		other := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "other"}, Spec: corev1.NodeSpec{PodCIDRs: []string{"10.244.2.0/24"}}}
		NewWithT(c.t).Expect(c.api.CoreV1().Nodes().Create(c.t.Context(), other, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
		c.on(routes, prints(""), prints("10.244.2.0/24 via 172.18.0.3 dev eth0"))
	}
	testProofs(t, KillNode, underKindnet,
		proofCase{name: "it never gets them", beforeHeal: replying(routes, prints("")), healErr: "there is no route to 10.244.2.0/24"},
	)
}

func TestStopRuntime(t *testing.T) {
	const (
		stop  = "systemctl stop"
		start = "systemctl start"
		held  = "is-active --quiet"
	)
	working := func(c testCluster) {
		c.on(stop, succeeds)
		c.on(start, succeeds)
		c.on(held, succeeds)
	}
	testProofs(t, StopRuntime, working,
		proofCase{name: "it does not stop", beforeInject: replying(stop, fails), injectErr: "exit status 1", mustRun: start},
		proofCase{name: "it started by itself", beforeHeal: replying(held, fails), healErr: "ran while it should have been stopped", mustRun: start},
		proofCase{name: "it does not start", beforeHeal: replying(start, fails), healErr: "exit status 1"},
	)
}

func TestRestartKubelet(t *testing.T) {
	const restart = "systemctl restart"
	working := func(c testCluster) {
		c.on(restart, succeeds)
		c.renewLease(metav1.NowMicro())
	}
	oldHeartbeat := func(c testCluster) { c.renewLease(metav1.NewMicroTime(metav1.Now().AddDate(0, 0, -1))) }
	testProofs(t, RestartKubelet, working,
		proofCase{name: "the old kubelet stays", beforeInject: replying(restart, fails), injectErr: "exit status 1"},
		proofCase{name: "only the old kubelet sent a heartbeat", beforeHeal: oldHeartbeat, healErr: "no heartbeat"},
	)
}

func TestMarkOutOfServiceLeavesOtherTaints(t *testing.T) {
	g := NewWithT(t)
	c := newTestCluster(t)
	other := corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute}
	c.updateNode(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: worker}, Spec: corev1.NodeSpec{Taints: []corev1.Taint{other}}})
	node := func() (*corev1.Node, error) {
		return c.api.CoreV1().Nodes().Get(t.Context(), worker, metav1.GetOptions{})
	}

	f := MarkOutOfService(worker)
	g.Expect(f.Inject(t.Context(), c.Cluster)).Error().NotTo(HaveOccurred())
	g.Expect(node()).To(HaveField("Spec.Taints", ConsistOf(other, HaveField("Key", corev1.TaintNodeOutOfService))))
	g.Expect(f.Heal(t.Context(), c.Cluster)).Error().NotTo(HaveOccurred())
	g.Expect(node()).To(HaveField("Spec.Taints", ConsistOf(other)))
	_, err := f.Heal(t.Context(), c.Cluster)
	g.Expect(err).To(MatchError("the node had lost its taint"))
}

func TestReuseAddressIsUnsupportedWithoutHostLocal(t *testing.T) {
	c := newTestCluster(t)
	c.on("nullglob", prints(""))
	_, err := ReuseAddress(model.Pod{Node: worker}).Inject(t.Context(), c.Cluster)
	NewWithT(t).Expect(err).To(MatchError(ErrUnsupported))
}

func TestNoFaultTouchesAClusterThatLacksItsNode(t *testing.T) {
	g := NewWithT(t)
	for name, d := range declarations {
		if d.OnNode == nil {
			continue
		}
		c := newTestCluster(t)
		_, err := d.OnNode("missing").Inject(t.Context(), c.Cluster)
		g.Expect(err).To(MatchError(ContainSubstring(`"missing"`)), name)
		g.Expect(c.commands).To(BeEmpty(), name)
	}
}
