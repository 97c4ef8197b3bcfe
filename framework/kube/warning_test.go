package kube

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestTheLastWarningIsTheLatestInEitherAPI(t *testing.T) {
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	warning := func(reason string, times corev1.Event) corev1.Event {
		times.Type, times.Reason, times.InvolvedObject.Name, times.Message = corev1.EventTypeWarning, reason, "web-0", "no"
		return times
	}
	once := warning("Once", corev1.Event{EventTime: metav1.NewMicroTime(at(2))})
	repeated := warning("Repeated", corev1.Event{
		EventTime: metav1.NewMicroTime(at(1)), Series: &corev1.EventSeries{LastObservedTime: metav1.NewMicroTime(at(4))},
	})
	early := warning("Early", corev1.Event{LastTimestamp: metav1.NewTime(at(1))})
	late := warning("Late", corev1.Event{LastTimestamp: metav1.NewTime(at(3))})
	normal := corev1.Event{Type: corev1.EventTypeNormal, LastTimestamp: metav1.NewTime(at(5))}

	g := NewWithT(t)
	g.Expect(lastWarning([]corev1.Event{normal})).To(BeEmpty())
	g.Expect(lastWarning([]corev1.Event{early, once, normal})).To(Equal("Once of web-0: no"))
	g.Expect(lastWarning([]corev1.Event{once, late, early})).To(Equal("Late of web-0: no"))
	g.Expect(lastWarning([]corev1.Event{late, repeated, once})).To(Equal("Repeated of web-0: no"))
}
