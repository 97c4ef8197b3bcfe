package controller

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/monitor/health"
	"github.com/netdrill/netdrill/internal/monitor/round"
)

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func TestTheCanaryNeverRepeatsAStateAndLeavesNothing(t *testing.T) {
	g, client := NewWithT(t), fake.NewClientset()
	made := 0
	client.PrependReactor("create", "services", func(action clienttesting.Action) (bool, runtime.Object, error) {
		service := action.(clienttesting.CreateAction).GetObject().(*corev1.Service)
		made++
		service.Name = fmt.Sprint(service.GenerateName, made)
		return false, nil, nil
	})
	var backends model.Pods
	for _, slot := range []string{"a", "b", "c"} {
		backends = append(backends, model.Pod{Name: slot, UID: slot, Labels: map[string]string{SlotLabel: slot}})
	}

	c := &canary{client: client, namespace: "monitor"}
	states, services, names := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i := range 3 * CanaryPorts {
		moved, err := c.move(t.Context(), backends)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(moved.Backend).To(Equal(backends[i%len(backends)]))
		port := moved.Service.Ports[0].TargetPort
		g.Expect(port - FirstCanaryPort).To(BeNumerically("<", CanaryPorts))
		states[fmt.Sprint(moved.Service.Name, " ", port)] = true
		services[moved.Service.Name] = true
		names[moved.Headless.Name] = true

		g.Expect(c.tidy(t.Context(), backends, moved.Headless.Name)).To(Succeed())
		left, err := client.CoreV1().Services("monitor").List(t.Context(), metav1.ListOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(left.Items).To(And(HaveLen(2), HaveEach(HaveField("Spec.Selector", HaveKeyWithValue(SlotLabel, moved.Backend.Name)))))
	}
	g.Expect([]int{len(states), len(names), len(services)}).To(Equal([]int{3 * CanaryPorts, 3 * CanaryPorts, 3}))
	replaced := 0
	for _, action := range client.Actions() {
		if action.Matches("delete", "pods") {
			replaced++
		}
	}
	g.Expect(replaced).To(Equal(3))
}

func TestSlicesMustShowJustTheMove(t *testing.T) {
	g := NewWithT(t)
	v4, v6 := netip.MustParseAddr("10.0.0.1"), netip.MustParseAddr("fd00::1")
	moved := round.Canary{
		Service: model.Service{Name: "canary", ClusterIP: v4, ClusterIPv6: v6, Ports: []model.Port{{TargetPort: 7001}}},
		Backend: model.Pod{UID: "new", Address: v4, IPv6: v6},
	}
	slice := func(family discoveryv1.AddressType, uid types.UID, port int32, ready bool) *discoveryv1.EndpointSlice {
		return &discoveryv1.EndpointSlice{
			ObjectMeta:  metav1.ObjectMeta{Labels: map[string]string{discoveryv1.LabelServiceName: "canary"}},
			AddressType: family, Ports: []discoveryv1.EndpointPort{{Port: &port}},
			Endpoints: []discoveryv1.Endpoint{{TargetRef: &corev1.ObjectReference{UID: uid}, Conditions: discoveryv1.EndpointConditions{Ready: &ready}}},
		}
	}
	shown := func(all ...*discoveryv1.EndpointSlice) bool { return listOnly(all, moved.Service, moved) }
	first, second := slice("IPv4", "new", 7001, true), slice("IPv6", "new", 7001, true)
	g.Expect(shown(first, second)).To(BeTrue())
	g.Expect(shown(first, second, slice("IPv4", "old", 7001, false))).To(BeTrue())
	g.Expect(shown()).To(BeFalse())
	g.Expect(shown(first)).To(BeFalse())
	g.Expect(shown(first, second, slice("IPv4", "old", 7001, true))).To(BeFalse())
	g.Expect(shown(first, slice("IPv6", "new", 7000, true))).To(BeFalse())
}

func TestExcuses(t *testing.T) {
	node := func(age time.Duration, ready corev1.ConditionStatus, since time.Duration, spec corev1.NodeSpec) *corev1.Node {
		condition := corev1.NodeCondition{Type: corev1.NodeReady, Status: ready, LastTransitionTime: metav1.NewTime(now.Add(-since))}
		return &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(now.Add(-age))},
			Spec:       spec, Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{condition}},
		}
	}
	var plain corev1.NodeSpec
	for n, want := range map[*corev1.Node]health.State{
		node(time.Hour, "True", time.Hour, plain):                                                          "",
		node(time.Hour, "True", -time.Hour, plain):                                                         "",
		node(time.Hour, "True", time.Minute, plain):                                                        health.Joining,
		node(time.Minute, "False", time.Minute, plain):                                                     health.Joining,
		node(time.Hour, "False", time.Hour, plain):                                                         health.Down,
		node(time.Minute, "Unknown", time.Second, plain):                                                   health.Down,
		node(time.Hour, "True", time.Hour, corev1.NodeSpec{Unschedulable: true}):                           health.Draining,
		node(time.Hour, "True", time.Hour, corev1.NodeSpec{Taints: []corev1.Taint{{Key: drainTaints[0]}}}): health.Draining,
	} {
		NewWithT(t).Expect(excuse(n, now)).To(Equal(want), "%+v", n)
	}
}

func TestOnlyTheUsersOwnChoiceExcludesANode(t *testing.T) {
	g := NewWithT(t)
	placement := Placement{NodeSelector: map[string]string{"pool": "web"}, Tolerations: []corev1.Toleration{{Key: "gpu", Operator: corev1.TolerationOpExists}}}
	admits := func(pool, taint string) bool {
		return placement.admits(&corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"pool": pool}},
			Spec:       corev1.NodeSpec{Taints: []corev1.Taint{{Key: taint, Effect: corev1.TaintEffectNoSchedule}}},
		})
	}
	g.Expect(admits("web", "gpu")).To(BeTrue())
	g.Expect(admits("web", corev1.TaintNodeNetworkUnavailable)).To(BeTrue())
	g.Expect(admits("web", "dedicated")).To(BeFalse())
	g.Expect(admits("batch", "gpu")).To(BeFalse())
}

func TestAnEventMarksEachChangeOnce(t *testing.T) {
	warned := warnings{}
	for i, step := range []struct {
		minute  int
		state   health.State
		seconds float64
		due     int
	}{
		{0, health.Healthy, 0, 0},
		{0, health.Lagging, 0, 0},
		{0, health.Silent, 30, 0},
		{1, health.Stale, 25, 1},
		{2, health.Stale, 85, 0},
		{32, health.Stale, 1900, 1},
		{33, health.Draining, 0, 0},
		{34, health.Healthy, 0, 1},
		{35, health.Healthy, 0, 0},
		{38, health.Silent, 130, 1},
	} {
		due := warned.update(health.Status{Nodes: []health.NodeStatus{{Name: "a", State: step.state, Seconds: step.seconds}}}, now.Add(time.Duration(step.minute)*time.Minute))
		NewWithT(t).Expect(due).To(HaveLen(step.due), "step %d", i)
	}
}

func TestOnlyAClusterIPIsWatched(t *testing.T) {
	g := NewWithT(t)
	ports := []corev1.ServicePort{{Protocol: corev1.ProtocolUDP, Port: 53}, {Protocol: corev1.ProtocolTCP, Port: 80}}
	own := []string{"10.96.0.9"}
	g.Expect(connectable(corev1.ServiceSpec{ClusterIPs: own, ExternalIPs: []string{"192.0.2.1"}, Ports: ports})).
		To(ConsistOf(netip.MustParseAddrPort("10.96.0.9:80")))
	for problem, spec := range map[string]corev1.ServiceSpec{
		"no cluster IP": {ClusterIPs: []string{"None"}, ExternalName: "db.example", Ports: ports},
		"no TCP port":   {ClusterIPs: own, Ports: ports[:1]},
		"Local":         {ClusterIPs: own, Ports: ports, InternalTrafficPolicy: new(corev1.ServiceInternalTrafficPolicyLocal)},
	} {
		g.Expect(connectable(spec)).Error().To(MatchError(ContainSubstring(problem)))
	}
}

func TestOneLostReportInALongRoundIsNoEvent(t *testing.T) {
	status := health.Status{RoundSeconds: 75, AgeSeconds: 70, Nodes: []health.NodeStatus{{Name: "a", State: health.Silent, Seconds: 145}}}
	NewWithT(t).Expect(new(warnings).update(status, time.Now())).To(BeEmpty())
}
