package existing

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	k8stesting "k8s.io/client-go/testing"

	"github.com/netdrill/netdrill/framework/cluster"
)

// refusing returns a cluster whose API forbids some pods.
func refusing(forbidden func(corev1.PodSpec) bool) (*cluster.Cluster, *cluster.API) {
	c := &cluster.Cluster{ClientNamespace: "run", AgentImage: "agent", Nodes: []cluster.Node{{Host: cluster.Host{Name: "a"}}}}
	api := fake.NewClientset(&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "run", Name: "default"}})
	api.PrependReactor("create", "pods", func(action k8stesting.Action) (bool, runtime.Object, error) {
		pod := action.(k8stesting.CreateAction).GetObject().(*corev1.Pod)
		if forbidden(pod.Spec) {
			return true, nil, apierrors.NewForbidden(corev1.Resource("pods"), pod.Name, errors.New("the policy says no"))
		}
		return true, pod, nil
	})
	return c, &cluster.API{Interface: api}
}

func TestARunDoesWithoutTheNodesNetworksButNotWithoutPods(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	c, api := refusing(func(pod corev1.PodSpec) bool { return pod.HostNetwork })
	g.Expect(createClients(ctx, c, api)).To(Succeed())
	g.Expect(c.WithoutNodeClients).To(HaveSuffix("the policy says no"))
	g.Expect(api.AppsV1().DaemonSets("run").List(ctx, metav1.ListOptions{})).To(
		HaveField("Items", ConsistOf(HaveField("Spec.Template.Spec.HostNetwork", false))))

	c, api = refusing(func(corev1.PodSpec) bool { return true })
	g.Expect(createClients(ctx, c, api)).To(MatchError(HaveSuffix("the policy says no")))
}
