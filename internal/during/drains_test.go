package during

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestACordonedNodeIsNotDrainedWhileAnOrdinaryPodRunsThere(t *testing.T) {
	g := NewWithT(t)
	tolerating := func(toleration corev1.Toleration) corev1.Pod {
		return corev1.Pod{Spec: corev1.PodSpec{Tolerations: []corev1.Toleration{toleration}}}
	}
	g.Expect([]corev1.Pod{
		{},
		{ObjectMeta: metav1.ObjectMeta{DeletionTimestamp: &metav1.Time{}}},
		tolerating(corev1.Toleration{Key: corev1.TaintNodeNotReady, Operator: corev1.TolerationOpExists}),
		tolerating(corev1.Toleration{Operator: corev1.TolerationOpExists}),
	}).To(HaveEach(Satisfy(awaitsEviction)))
	g.Expect([]corev1.Pod{
		{Status: corev1.PodStatus{Phase: corev1.PodSucceeded}},
		{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{corev1.MirrorPodAnnotationKey: ""}}},
		{ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{Kind: "DaemonSet"}}}},
	}).NotTo(ContainElement(Satisfy(awaitsEviction)))
}
