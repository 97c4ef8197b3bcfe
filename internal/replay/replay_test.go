package replay

import (
	"net/http"
	"net/netip"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/script"
)

func TestKnownDeviationsNameWhatScriptsClaim(t *testing.T) {
	g := NewWithT(t)
	for _, name := range profile.BuiltIn() {
		p, err := profile.Load(name)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(CheckDeviations(p)).To(Succeed())
	}
	listing := func(claim string, when ...string) profile.Profile {
		return profile.Profile{KnownDeviations: []profile.KnownDeviation{{Scenario: profile.AnyScript, Claim: claim, When: when}}}
	}
	g.Expect(CheckDeviations(listing("held flow are refused"))).To(MatchError(ContainSubstring(`did you mean "held flows are refused"?`)))
	g.Expect(CheckDeviations(listing(names, "from a pd"))).To(MatchError(ContainSubstring(`did you mean "from a pod"?`)))
}

func TestADeviationExcusesOnlyTrafficWithAllItsTraits(t *testing.T) {
	g := NewWithT(t)
	stack, err := profile.Load(profile.Default)
	g.Expect(err).NotTo(HaveOccurred())
	p := &play{Player: &Player{cluster: &cluster.Cluster{Profile: stack, Kubernetes: "v1.37.2"}}}
	healing := script.Step{Actions: []script.Action{script.Heal{Fault: script.Fault{Name: "block-rule-writes", Node: "worker"}}}}
	const flows = "held flows are answered"
	g.Expect(p.known(flows, []string{"UDP", "at the node port"})).To(BeEmpty())
	g.Expect(p.known(flows, []string{"at the node port", "endpoint ready but not serving"})).To(ConsistOf(HaveField("Link", HaveSuffix("139629"))))
	g.Expect(p.known(flows, healing.Faults())).To(ConsistOf(HaveField("Link", HaveSuffix("112604"))))
	g.Expect(p.known("new connections are answered", healing.Faults())).To(BeEmpty())
}

func TestASymptomIsKnownOnlyWithItsTraitsAndViolation(t *testing.T) {
	g := NewWithT(t)
	stack, err := profile.Load(profile.Default)
	g.Expect(err).NotTo(HaveOccurred())
	known := func(claim string, violation check.Violation) bool {
		return Symptom{claim, violation}.KnownIn(stack.Known(profile.AnyScript, "v1.37.2"))
	}
	g.Expect(known("held flows lead nowhere", check.StaleBackend)).To(BeTrue())
	g.Expect(known("held flows are refused (at the node port) (from a node, at an external address)", check.StaleBackend)).To(BeTrue())
	g.Expect(known("held flows are refused (from a node, at an external address)", check.StaleBackend)).To(BeFalse())
	g.Expect(known("held flows are refused", check.StaleBackend)).To(BeFalse())
	g.Expect(known("held flows lead nowhere", check.WrongPort)).To(BeFalse())
}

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

func TestBothKindsOfExternalAddressShareATrait(t *testing.T) {
	g, p := NewWithT(t), &play{world: script.NewWorld(profile.Profile{})}
	traitsAt := func(where string, by model.Route) []string {
		return p.traits(&stream{route: route{path: path{model.Client{Vantage: model.OnNode}, model.Target{Route: by, Protocol: model.TCP}}, place: "web" + atIts + where}})
	}
	g.Expect(traitsAt(atBalancer, model.ByExternalIP)).To(ConsistOf("from a node", "from inside", "TCP", "at the balancer's address", "at an external address"))
	g.Expect(traitsAt(atExternalIP, model.ByExternalIP)).To(ContainElement("at an external address"))
	g.Expect(traitsAt(atNodePort, model.ByNodePort)).NotTo(ContainElement("at an external address"))
}

func TestSourceRangesLeaveOutOnlyAFamilyThatHasNone(t *testing.T) {
	g := NewWithT(t)
	leaveOutIPv4 := func(written ...string) bool {
		return leaveOut(sourceRanges(&corev1.Service{Spec: corev1.ServiceSpec{LoadBalancerSourceRanges: written}}), model.IPv4)
	}
	g.Expect(leaveOutIPv4("2001:db8::/32")).To(BeTrue())
	g.Expect(leaveOutIPv4("2001:db8::/32", " 198.51.100.0/24 ")).To(BeFalse())
	g.Expect(leaveOutIPv4()).To(BeFalse())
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
	g.Expect(first.nowhere("192.0.2.3")).To(Equal("172.18.0.193"))

	g.Expect(second.localize(beside)).To(Succeed())
	g.Expect(beside.LoadBalancerIP).To(Equal("172.18.0.130"))
	g.Expect(beside.Ports).To(Equal([]corev1.ServicePort{{NodePort: 30000}, {NodePort: 30000}, {}}))
	first.leases.release()
	g.Expect(second.nowhere("192.0.2.4")).To(Equal("172.18.0.193"))
}

func TestAReplayCountsOnlyTheProbesFromTheDeadlineOn(t *testing.T) {
	g, p, cause := NewWithT(t), &play{pace: thorough}, time.Unix(0, 0)
	claim := history.Claim{Cause: history.Moment{At: cause}, Deadline: history.Deadline{Limit: 5 * time.Second}}
	needAfter := func(elapsed time.Duration, detail check.Detail) need {
		var stream history.Stream
		for at := time.Duration(0); at < elapsed; at += thorough.fastest {
			stream.Samples = append(stream.Samples, history.Sample{Start: cause.Add(at)})
		}
		return p.need(&history.History{Ended: cause.Add(elapsed)}, claim, stream, detail, detail, cause.Add(claim.Deadline.Limit))
	}
	right, wrong := check.Detail{Verdict: check.Pass}, check.Detail{Verdict: check.Fail}
	g.Expect(needAfter(4*time.Second, right)).To(Equal(patience))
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
	g.Expect(settled(h, within(5*time.Second))).To(Equal(time.Unix(5, 0)))
	g.Expect(settled(h, within(time.Minute))).To(Equal(time.Unix(15, 0)))
}

func TestScriptsOfOneNameAreRefused(t *testing.T) {
	p, err := profile.Load(profile.Default)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	const file = "../../examples/scripts/udp-flows.yaml"
	NewWithT(t).Expect(Scenarios([]string{file, file}, p)).Error().To(MatchError(ContainSubstring("both be reported as script/udp-flows")))
}
