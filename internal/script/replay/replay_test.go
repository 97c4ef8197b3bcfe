package replay

import (
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/script"
)

func TestARefusedWriteIsToldFromABrokenServer(t *testing.T) {
	g := NewWithT(t)
	internal := func(message string) error {
		return &apierrors.StatusError{ErrStatus: metav1.Status{Code: http.StatusInternalServerError, Message: message}}
	}
	g.Expect(isRefusal(internal("duplicate nodePort: {UDP 30002}"))).To(BeTrue())
	g.Expect(isRefusal(internal("etcdserver: request timed out"))).To(BeFalse())
	g.Expect(isRefusal(nil)).To(BeFalse())
}

func TestOnlyASecondChangeOfOneBackendsReadinessWaits(t *testing.T) {
	g, started := NewWithT(t), script.Backend{Group: script.Ref{Name: "a"}}
	step := script.Step{Actions: []script.Action{script.Start{Backend: started}, script.SetReady{Backend: script.Ref{Name: "b-0"}}}}
	g.Expect(setsReadiness(step, started.Ref())).To(BeTrue())
	g.Expect(setsReadiness(step, script.Ref{Name: "b-0"})).To(BeTrue())
	g.Expect(setsReadiness(step, script.Ref{Name: "b-1"})).To(BeFalse())
}

func TestNoAddressOfAScriptLeadsOutOfTheCluster(t *testing.T) {
	g, ip := NewWithT(t), netip.MustParseAddr
	player := &Player{pools: newPools(), cluster: &cluster.Cluster{
		Nodes: []cluster.Node{{Host: cluster.Host{Name: "worker", Address: ip("172.18.0.2")}, Steered: []netip.Addr{ip("172.18.0.96")}}},
		Spare: cluster.SpareAddresses{Balanced: netip.MustParsePrefix("172.18.0.128/26"), Unrouted: ip("172.18.0.193")},
	}}
	written := corev1.ServiceSpec{
		Type: corev1.ServiceTypeLoadBalancer, ClusterIPs: []string{"10.96.0.1"}, LoadBalancerIP: "192.0.2.2",
		ExternalIPs: []string{"192.0.2.1", "192.0.2.2", "$(worker)"}, LoadBalancerSourceRanges: []string{"$(outside)"},
		Ports: []corev1.ServicePort{{NodePort: 30080}, {NodePort: 30080}, {}},
	}
	first, second := &play{Player: player, leases: leases{}}, &play{Player: player, leases: leases{}}
	spec, beside := written.DeepCopy(), written.DeepCopy()
	g.Expect(first.localize(spec)).To(Succeed())
	g.Expect(*spec).To(Equal(corev1.ServiceSpec{
		Type: corev1.ServiceTypeLoadBalancer, ClusterIP: "10.96.0.32", LoadBalancerIP: "172.18.0.128", LoadBalancerClass: new(balancerClass),
		ExternalIPs: []string{"172.18.0.129", "172.18.0.128", "172.18.0.2"}, LoadBalancerSourceRanges: []string{"172.18.0.64/26"}, Ports: written.Ports,
	}))
	g.Expect(first.unroutedAddress("192.0.2.3")).To(Equal("172.18.0.193"))

	g.Expect(second.localize(beside)).To(Succeed())
	g.Expect(beside.LoadBalancerIP).To(Equal("172.18.0.130"))
	g.Expect(beside.Ports).To(Equal([]corev1.ServicePort{{NodePort: 30000}, {NodePort: 30000}, {}}))
	first.leases.release()
	g.Expect(second.unroutedAddress("192.0.2.4")).To(Equal("172.18.0.193"))
}

func TestAReplayCountsOnlyTheProbesFromTheDeadlineOn(t *testing.T) {
	g, p, cause := NewWithT(t), &play{pace: replayPace}, time.Unix(0, 0)
	claim := history.Claim{Cause: history.Moment{At: cause}, Deadline: history.Deadline{Limit: 5 * time.Second}}
	needAfter := func(elapsed time.Duration, detail check.Detail) need {
		var stream history.Stream
		for at := time.Duration(0); at < elapsed; at += replayPace.fastest {
			stream.Samples = append(stream.Samples, history.Sample{Start: cause.Add(at)})
		}
		return p.need(&history.History{Ended: cause.Add(elapsed)}, claim, stream, detail, detail, cause.Add(claim.Deadline.Limit))
	}
	right, wrong := check.Detail{Verdict: check.Pass}, check.Detail{Verdict: check.Fail}
	g.Expect(needAfter(4*time.Second, right)).To(Equal(laterSamples))
	g.Expect(needAfter(5100*time.Millisecond, right)).To(Equal(samples))
	g.Expect(needAfter(6*time.Second, right)).To(Equal(nothing))
	g.Expect(needAfter(6*time.Second, wrong)).To(Equal(convergence))
	g.Expect(needAfter(9*time.Second, wrong)).To(Equal(nothing))
}

func TestWhatIsReachedIsShownEvenIfTheScriptEndsBeforeTheDeadline(t *testing.T) {
	g, h := NewWithT(t), &history.History{Ended: time.Unix(20, 0), FinalHold: 5 * time.Second}
	within := func(limit time.Duration) history.Claim {
		return history.Claim{Cause: history.Moment{At: time.Unix(0, 0)}, Deadline: history.Deadline{Limit: limit}}
	}
	g.Expect(settled(h, within(5*time.Second), h.Ended)).To(Equal(time.Unix(5, 0)))
	g.Expect(settled(h, within(time.Minute), h.Ended)).To(Equal(time.Unix(15, 0)))
}

func TestScriptsOfOneNameAreRefused(t *testing.T) {
	p, err := profile.Load(profile.Default)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	const file = "../../../examples/scripts/udp-flows.yaml"
	NewWithT(t).Expect(Sources{Each: []string{file, file}}.Scenarios(p)).Error().To(MatchError(ContainSubstring("both be reported as script/udp-flows")))
}

func TestAScriptRunsCommandsOnlyIfThatIsAllowed(t *testing.T) {
	g := NewWithT(t)
	p, err := profile.Load(profile.Default)
	g.Expect(err).NotTo(HaveOccurred())
	file := filepath.Join(t.TempDir(), "own.yaml")
	const text = "steps:\n- apply: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}]}}\n- run: {node: worker, command: id}"
	g.Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())
	g.Expect(Sources{Each: []string{file}}.Scenarios(p)).Error().To(MatchError(And(ContainSubstring("own.yaml:3"), ContainSubstring("--allow-run"))))
	g.Expect(Sources{Each: []string{file}, AllowRun: true}.Scenarios(p)).To(ConsistOf(HaveField("Program.Arguments", ConsistOf("--allow-run", file))))
}
