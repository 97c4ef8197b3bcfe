package cluster

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestANodeWaitsForATerminatingPodUnlessAScenarioKeepsItSo(t *testing.T) {
	g := NewWithT(t)
	terminating := func(namespace string, grace time.Duration) *corev1.Pod {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, DeletionTimestamp: new(metav1.NewTime(time.Now().Add(grace)))}}
	}
	g.Expect(unsettled(terminating("netdrill-abc", time.Hour), time.Time{})).To(BeEmpty())
	g.Expect(unsettled(terminating("netdrill-abc", 30*time.Second), time.Time{})).To(Equal("is still terminating"))
	g.Expect(unsettled(terminating("kube-system", time.Hour), time.Time{})).To(Equal("is still terminating"))
}
