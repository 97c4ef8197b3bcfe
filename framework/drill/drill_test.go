package drill_test

import (
	"context"
	"net/netip"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	k8stesting "k8s.io/client-go/testing"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/drill/drilltest"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
)

func errorOf[T any](_ T, err error) error { return err }

func refuse(c *drilltest.Cluster, verb, resource string) {
	c.Clientset.PrependReactor(verb, resource, func(k8stesting.Action) (bool, runtime.Object, error) {
		return true, nil, apierrors.NewForbidden(corev1.Resource(resource), "", errOwn)
	})
}

func TestADrillThatCannotBeginIsInconclusive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		refuse(c, "create", "namespaces")
		d, err := drill.Begin(t.Context(), drill.Config{ID: "test/one", Cluster: c.Cluster, EvidenceDir: t.TempDir()})
		h := d.Finish(t.Context(), err)
		g := NewWithT(t)
		g.Expect(check.History(h)).To(And(HaveField("Verdict", check.Inconclusive), HaveField("Reason", HavePrefix("could not create a namespace"))))
		g.Expect(h.CleanUpError).To(BeEmpty())
	})
}

func TestAnInterruptedDrillStillPutsTheClusterBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		tr := begin(t, c)
		ctx, interrupt := context.WithCancel(t.Context())
		tr.Expect(passThen(nil)(ctx, tr)).To(Succeed())
		broken := &drilltest.Fault{Node: drilltest.Worker}
		outage := tr.inject(ctx, broken)
		interrupt()
		tr.Expect(errorOf(outage.Heal(ctx))).To(MatchError(context.Canceled))

		h := tr.Finish(ctx, nil)
		tr.Expect(h.Ending).To(Equal(history.Ending{Kind: history.Stopped, Reason: "the run was interrupted"}))
		tr.Expect(broken.Heals).To(Equal(1))
		tr.Expect(c.Namespaces()).To(BeEmpty())
	})
}

func TestFaultsAreHealedLastFirstAndOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		tr, ctx := begin(t, c), t.Context()
		healed := &drilltest.Fault{Node: drilltest.Worker}
		tr.Expect(tr.inject(ctx, healed).Heal(ctx)).Error().NotTo(HaveOccurred())
		tr.inject(ctx, &drilltest.Fault{Node: drilltest.Worker})
		unproven := &drilltest.Fault{Cluster: c, Node: drilltest.Worker2, InjectErr: errOwn}
		tr.Expect(errorOf(tr.Inject(ctx, unproven))).To(MatchError(errOwn))
		var log []string
		tr.Log = func(line string) { log = append(log, line) }
		tr.OnCleanUp(func(context.Context) error {
			tr.Log("own clean-up")
			return nil
		})

		tr.Expect(tr.Discard(ctx)).To(Succeed())
		tr.Expect(log).To(Equal([]string{"recovering from breaking worker2", "recovering from breaking worker", "own clean-up"}))
		tr.Expect(healed.Heals).To(Equal(1))
		var outages []int
		for _, event := range tr.Recorder.Snapshot().Events {
			if event.Kind == history.Fault || event.Kind == history.Heal {
				outages = append(outages, event.Outage)
			}
		}
		tr.Expect(outages).To(Equal([]int{1, 1, 2, 3, 3, 2}))
	})
}

func TestANamespaceThatCannotBeRemovedSpoilsAPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		refuse(c, "delete", "namespaces")
		tr := begin(t, c)
		h := tr.Finish(t.Context(), passThen(nil)(t.Context(), tr))
		tr.Expect(check.History(h)).To(And(HaveField("Verdict", check.Inconclusive), HaveField("Reason", HavePrefix("could not clean up"))))
	})
}

func TestAUserWhoMayNotDeletePodsCanStillCleanUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		refuse(c, "delete-collection", "pods")
		tr := begin(t, c)
		tr.Expect(tr.Discard(t.Context())).To(Succeed())
	})
}

func TestAClusterThatOthersUseIsNeitherBrokenNorExposed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		c.Offers.Dedicated = false
		c.PodSecurity = "baseline"
		tr, ctx := begin(t, c), t.Context()
		tr.Expect(c.Namespaces()).To(ConsistOf(HaveField("Labels", HaveKeyWithValue(kube.PodSecurityLabel, "baseline"))))
		tr.Expect(errorOf(tr.Inject(ctx, &drilltest.Fault{Cluster: c, Node: drilltest.Worker}))).To(MatchError(ContainSubstring("others use")))
		tr.Expect(errorOf(tr.service.Change(ctx, "opening it", fixtures.NodePort))).To(MatchError(HaveSuffix("needs node-ports")))
		_, _, err := tr.CreateService(ctx, fixtures.Service("other", fixtures.ExternalIPs(netip.MustParseAddr("192.0.2.9"))))
		tr.Expect(err).To(MatchError(HaveSuffix("needs outside-host")))
		tr.Expect(tr.Discard(ctx)).To(Succeed())
	})
}

func TestAWorkloadThatNeverStartsNamesTheLastWarning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		tr := begin(t, c)
		c.Clientset.PrependReactor("create", "deployments", func(k8stesting.Action) (bool, runtime.Object, error) { return true, nil, nil })
		tr.Expect(c.Clientset.Tracker().Add(&corev1.Event{
			ObjectMeta: metav1.ObjectMeta{Namespace: tr.Namespace, Name: "quota"}, Type: corev1.EventTypeWarning, Message: "exceeded quota",
		})).To(Succeed())
		tr.Expect(errorOf(tr.Deploy(t.Context(), fixtures.Workload{Name: "db", Replicas: 2}))).To(
			MatchError(And(HavePrefix("could not settle db: waiting for 2 ready pods of db"), ContainSubstring("it has 0 pods"), HaveSuffix("exceeded quota"))))
		tr.Expect(tr.Discard(t.Context())).To(Succeed())
	})
}

func TestTheStateHasEachServiceAsItWasLastLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		tr, ctx := begin(t, c), t.Context()
		restrict := func(s *corev1.Service) { s.Spec.LoadBalancerSourceRanges = []string{" 192.0.2.0/24"} }
		tr.Expect(tr.service.Change(ctx, "restricting it", restrict)).Error().NotTo(HaveOccurred())
		restricted := tr.State(nil).Services
		tr.Expect(restricted).To(ConsistOf(HaveField("SourceRanges", ConsistOf(netip.MustParsePrefix("192.0.2.0/24")))))

		tr.Expect(tr.service.Delete(ctx)).Error().NotTo(HaveOccurred())
		tr.Expect(tr.State(nil).Services).To(BeEmpty())
		tr.Expect(tr.service.Recreate(ctx)).Error().NotTo(HaveOccurred())
		tr.Expect(tr.State(nil).Services).To(Equal(restricted))
		tr.Expect(tr.Discard(ctx)).To(Succeed())
	})
}
