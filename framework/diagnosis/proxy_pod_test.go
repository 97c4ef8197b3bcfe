package diagnosis

import (
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/check"
)

func TestAProxysPodIsBlamedOnlyForTroubleThatWasSeen(t *testing.T) {
	g := NewWithT(t)
	well := proxyState{state: "S", age: time.Hour, health: http.StatusOK, pod: &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "kube-proxy-x"}}}
	stale := unanswered()
	stale.violation = check.StaleBackend
	with := func(own proxyState) survey {
		return survey{proxies: map[string]proxyState{stale.via: own, "worker2": well}}
	}

	mute := well
	mute.health = 0
	g.Expect(pinned(t, with(mute), Undetermined, stale)).To(And(
		HaveField("Layer", RulesStale), HaveField("Culprit", "kube-proxy-x"), HaveField("Evidence", HaveSuffix("does not answer at /healthz"))))
	g.Expect(pinned(t, with(mute), Undetermined, unanswered()).Layer).To(Equal(Undetermined), "a loss may have other causes")

	mute.unasked = true
	for _, own := range []proxyState{well, mute} {
		g.Expect(pinned(t, with(own), Undetermined, stale)).To(And(HaveField("Layer", Undetermined), HaveField("Culprit", "")))
	}
}
