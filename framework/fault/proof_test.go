package fault

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
)

const worker = "worker"

// testCluster has one ready node and an outside host, which share a scripted machine, and a fake API.
type testCluster struct {
	*cluster.Cluster
	*scriptedMachine

	api *fake.Clientset
}

func newTestCluster(t *testing.T) testCluster {
	t.Helper()
	machine := &scriptedMachine{t: t, replies: map[string][]reply{}}
	host := cluster.Host{Name: worker}
	host.SetMachine(machine)
	api := fake.NewClientset(
		nodeWithReadiness(corev1.ConditionTrue),
		&appsv1.DaemonSet{
			ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "kube-proxy"},
			Spec:       appsv1.DaemonSetSpec{Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"k8s-app": "kube-proxy"}}},
		},
		&coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: corev1.NamespaceNodeLease, Name: worker}},
	)
	c := &cluster.Cluster{
		Profile: profile.Profile{ProxyMode: profile.IPTables},
		Nodes:   []cluster.Node{{Host: host, ProxyProcess: "kube-proxy"}},
		Outside: host,
		Offers:  cluster.Offers{SharedClock: true},
	}
	c.UseAPI(&cluster.API{Interface: api})
	return testCluster{c, machine, api}
}

func nodeWithReadiness(status corev1.ConditionStatus) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: worker},
		Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: status}}},
	}
}

// proofCase is one way in which injecting and healing a fault can go.
type proofCase struct {
	name string
	// beforeInject and beforeHeal change a cluster on which the fault would work.
	beforeInject func(testCluster)
	beforeHeal   func(testCluster)
	// injectErr and healErr are parts of the errors that are expected. Empty means none.
	injectErr string
	healErr   string
	// mustRun and mustNotRun are fragments of commands.
	mustRun    string
	mustNotRun string
}

// replying returns the change that gives some commands other replies.
func replying(fragment string, replies ...reply) func(testCluster) {
	return func(c testCluster) { c.on(fragment, replies...) }
}

// testProofs injects and heals a fault once for each case, and once on the cluster as working leaves it.
func testProofs(t *testing.T, newFault func(node string) Fault, working func(testCluster), cases ...proofCase) {
	t.Helper()
	for _, tc := range append(cases, proofCase{name: "it works"}) {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := newTestCluster(t)
				working(c)
				tc.check(t, c, newFault(worker))
			})
		})
	}
}

func (tc proofCase) check(t *testing.T, c testCluster, f Fault) {
	t.Helper()
	g := NewWithT(t)
	expect := func(what string, change func(testCluster), step func() (time.Time, error), wantErr string) {
		if change != nil {
			change(c)
		}
		at, err := step()
		if wantErr != "" {
			g.Expect(err).To(MatchError(ContainSubstring(wantErr)), what)
			return
		}
		g.Expect(err).NotTo(HaveOccurred(), what)
		if tc.injectErr == "" {
			g.Expect(at).To(BeTemporally("~", time.Now(), time.Second), what)
		}
	}
	expect("Inject", tc.beforeInject, func() (time.Time, error) { return f.Inject(t.Context(), c.Cluster) }, tc.injectErr)
	expect("Heal", tc.beforeHeal, func() (time.Time, error) { return f.Heal(t.Context(), c.Cluster) }, tc.healErr)
	if tc.mustRun != "" {
		g.Expect(c.ran(tc.mustRun)).To(BeTrue(), "it must run %s", tc.mustRun)
	}
	if tc.mustNotRun != "" {
		g.Expect(c.ran(tc.mustNotRun)).To(BeFalse(), "it must not run %s", tc.mustNotRun)
	}
}
