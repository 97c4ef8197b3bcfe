package fault

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

func TestAProxyGetsItsOwnLivenessProbeBack(t *testing.T) {
	for _, own := range []*corev1.Probe{nil, {PeriodSeconds: 30}} {
		g := NewWithT(t)
		set := &appsv1.DaemonSet{}
		proxy := &corev1.Container{LivenessProbe: own}
		for range 2 { // as after a run that was killed before it could heal
			g.Expect(ProxyLiveness{Period: time.Second}.addTo(set, proxy)).To(Succeed())
		}
		g.Expect(proxy.LivenessProbe.PeriodSeconds).To(BeEquivalentTo(1))
		g.Expect(restoreOwnProbe(set, proxy)).To(Succeed())
		g.Expect(proxy.LivenessProbe).To(Equal(own))
	}
}
