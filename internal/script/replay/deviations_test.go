package replay

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill"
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
	g.Expect(CheckDeviations(listing(names, "restart-proxy", "freeze-proxy on its path"))).To(Succeed())
	g.Expect(CheckDeviations(listing(anyClaim))).To(MatchError(ContainSubstring("needs when")))
}

func playOn(stack profile.Profile) *play {
	return &play{
		Player: &Player{cluster: &cluster.Cluster{Profile: stack}},
		drill:  &drill.Drill{Recorder: history.NewRecorder("script/test", 0), Versions: profile.Versions{profile.KubernetesComponent: "v1.37.2"}},
	}
}

func TestADeviationExcusesOnlyTrafficWithAllItsTraits(t *testing.T) {
	g := NewWithT(t)
	stack, err := profile.Load(profile.Default)
	g.Expect(err).NotTo(HaveOccurred())
	p := playOn(stack)
	healing := script.Step{Actions: []script.Action{script.Heal{Fault: script.Fault{Name: "block-rule-writes", Node: "worker"}}}}
	const flows = "held flows are answered"
	g.Expect(p.known(flows, model.InPod, []string{"UDP", "at the node port"})).To(BeEmpty())
	g.Expect(p.known(flows, model.InPod, []string{"at the node port", "endpoint ready but not serving"})).To(ConsistOf(HaveField("Link", HaveSuffix("139629"))))
	between := func(client, ingress string) []string {
		return faultTraits(healing, path{model.Client{Node: client}, model.Target{Node: ingress}})
	}
	g.Expect(p.known(flows, model.InPod, between("worker", "worker2"))).To(ConsistOf(HaveField("Link", HaveSuffix("112604"))))
	g.Expect(p.known(flows, model.InPod, between("worker2", "worker"))).To(ConsistOf(HaveField("Link", HaveSuffix("112604"))))
	g.Expect(p.known(flows, model.InPod, between("worker2", ""))).To(BeEmpty())
	g.Expect(p.known("new connections are answered", model.InPod, between("worker", ""))).To(BeEmpty())
}

func TestADeviationForAnyClaimSparesTheControlService(t *testing.T) {
	g := NewWithT(t)
	stack := profile.Profile{KnownDeviations: []profile.KnownDeviation{{Scenario: profile.AnyScript, Claim: anyClaim, When: []string{fromInside}, Since: "1.30"}}}
	p := playOn(stack)
	g.Expect(p.known(newFlows, model.InPod, []string{fromInside})).To(HaveLen(1))
	g.Expect(p.known(newFlows, model.InPod, nil)).To(BeEmpty())
	g.Expect(p.known(controlStays, model.InPod, []string{fromInside})).To(BeEmpty())
	g.Expect(p.known(controlFollows, model.InPod, []string{fromInside})).To(BeEmpty())
}

func TestAFailureIsKnownByItsClaimClientAndViolation(t *testing.T) {
	g := NewWithT(t)
	p := playOn(profile.Profile{})
	entries := []profile.KnownDeviation{
		{Link: "first", Violations: []string{"unanswered"}},
		{Link: "second", Violations: []string{"wrong-port"}, Clients: []model.Vantage{model.InPod}},
	}
	p.addDeviations("c", entries)
	p.addDeviations("c", entries)
	recorded := p.drill.Recorder.Snapshot().Deviations
	g.Expect(recorded).To(HaveLen(2))
	g.Expect(deviationFor(recorded, "c", model.InPod, check.WrongPort).Link).To(Equal("second"))
	g.Expect(deviationFor(recorded, "c", model.OnNode, check.WrongPort)).To(BeZero())
	g.Expect(deviationFor(recorded, "c", model.InPod, check.Stranger)).To(BeZero())
	g.Expect(deviationFor(recorded, "another", model.InPod, check.WrongPort)).To(BeZero())
}
