package harness

import (
	"errors"
	"fmt"
	"slices"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// TrafficMatcher is a Gomega matcher that makes a claim about a Window. It blocks until the probes decide the claim,
// which then stands, and is judged again when the scenario ends.
type TrafficMatcher struct {
	judged

	claim history.Claim
	pods  model.Pods
	// failingProxy and followsPreferences are for the model's state.
	failingProxy       string
	followsPreferences bool
	// onlyRefusals means that the model must expect every stream to be refused.
	onlyRefusals bool
}

// Reach claims that traffic comes to be right for the given pods, and stays so. It is for a scenario's baseline:
// if it does not hold, the scenario is inconclusive, unless some paths stay wrong while like ones are right.
func Reach(pods model.Pods) *TrafficMatcher {
	return trafficMatcher(history.Baseline, "traffic reaches its backends", pods)
}

// SettleOn claims that traffic becomes right for the given pods, and stays so. The model works out what that means
// for each client: which of the pods may answer, on which port, seeing which source, and with what affinity. Until the
// deadline each probe must be right for the old state or the new, unless the cause explains its loss.
func SettleOn(pods model.Pods) *TrafficMatcher {
	return trafficMatcher(history.Settles, "traffic settles", pods)
}

// BeRefusedDespite is SettleOn for pods of which none may be used: every request must come to be refused.
func BeRefusedDespite(pods model.Pods) *TrafficMatcher {
	m := trafficMatcher(history.Settles, "traffic is refused", pods)
	m.onlyRefusals = true
	return m
}

// NeverSettleOn claims that every stream is found behind by the check that SettleOn makes, until its next cause.
// If one is not, the fault did not hold, and the scenario is inconclusive.
func NeverSettleOn(pods model.Pods) *TrafficMatcher {
	return trafficMatcher(history.StaysStale, "traffic stays stale", pods)
}

// BeMisrouted is NeverSettleOn, and claims as well that pods of another Service are caught answering. Only from this
// claim's cause until the next one's deadline does that not fail the scenario.
func BeMisrouted(pods model.Pods) *TrafficMatcher {
	return trafficMatcher(history.Misroutes, "traffic is misrouted", pods)
}

// BeServedBy claims that one or another of the pods answers every probe, until the scenario ends.
func BeServedBy(pods model.Pods) *TrafficMatcher {
	return trafficMatcher(history.Serves, "every request is served", pods).WithoutLoss()
}

// LapseAmong claims that clients who probe less often than their affinity lasts do not keep their backends.
func LapseAmong(pods model.Pods) *TrafficMatcher {
	return trafficMatcher(history.Lapses, "affinity lapses", pods)
}

// AgreeAmong claims that all of a client's streams keep the same one of the pods.
func AgreeAmong(pods model.Pods) *TrafficMatcher {
	return trafficMatcher(history.Agrees, "a client's streams keep the same backend", pods)
}

// DifferAmong claims that clients with affinity have not all been given the same one of the pods.
func DifferAmong(pods model.Pods) *TrafficMatcher {
	return trafficMatcher(history.Differs, "clients keep different backends", pods)
}

// KeepPaceWith claims that no stream's median probe takes more than some times as long as that of the slowest control.
func KeepPaceWith(controls Traffic, factor int) *TrafficMatcher {
	m := trafficMatcher(history.KeepsPace, "traffic keeps pace", nil)
	m.claim.Controls = controls.streams
	m.claim.Factor = factor
	return m
}

func trafficMatcher(kind history.ClaimKind, name string, pods model.Pods) *TrafficMatcher {
	return &TrafficMatcher{claim: history.Claim{Kind: kind, Name: name}, pods: pods}
}

// Within sets the deadline, which runs from the window's cause.
func (m *TrafficMatcher) Within(deadline history.Deadline) *TrafficMatcher {
	m.claim.Deadline = deadline
	return m
}

// WithoutLoss allows no time at all: every probe from the window's cause on must be right.
func (m *TrafficMatcher) WithoutLoss() *TrafficMatcher {
	return m.Within(history.Deadline{Name: "none", Derivation: "nothing may be lost"})
}

// WithFailingProxy tells the model that a node's proxy cannot write its rules, which its health checks must show.
func (m *TrafficMatcher) WithFailingProxy(node string) *TrafficMatcher {
	m.failingProxy = node
	return m
}

// AsPreferred tells the model that trafficDistribution binds the proxies. The scenario must need profile.SameZone or
// profile.SameNode, as Kubernetes lets a proxy ignore it.
func (m *TrafficMatcher) AsPreferred() *TrafficMatcher {
	m.followsPreferences = true
	return m
}

// As names the claim, and its measurement in the reports.
func (m *TrafficMatcher) As(name string) *TrafficMatcher {
	m.claim.Name = name
	return m
}

// Match makes the claim.
func (m *TrafficMatcher) Match(actual any) (bool, error) {
	window, err := subject[Window](actual, "Traffic.Since or Traffic.Baseline")
	if err != nil {
		return false, err
	}
	e := window.traffic.env
	claim := window.claim(m.claim.Kind, m.pods, m.claim.Deadline)
	claim.Name = m.claim.Name
	claim.Controls = m.claim.Controls
	claim.Factor = m.claim.Factor
	claim.State.FailingProxy = m.failingProxy
	claim.State.FollowsPreferences = m.followsPreferences
	needsDeadline := slices.Contains([]history.ClaimKind{history.Settles, history.StaysStale, history.Misroutes}, claim.Kind)
	if needsDeadline && claim.Deadline == (history.Deadline{}) {
		return false, errors.New("this matcher needs a deadline")
	}
	if m.onlyRefusals {
		e.stopOn(expectsOnlyRefusals(e.snapshot(), claim))
	}
	return m.conclude(e, e.drill.ClaimTraffic(window.ctx, claim)), nil
}

// expectsOnlyRefusals finds a scenario that says that traffic is refused, where the model says otherwise.
func expectsOnlyRefusals(h *history.History, claim history.Claim) error {
	for _, index := range claim.Streams {
		if expected := claim.Expect(h.Streams[index]); expected.Serves() || expected.Absence != model.Rejected {
			return fmt.Errorf("%s: the model does not expect %s to be refused", claim.Name, h.Streams[index])
		}
	}
	return nil
}

func (w Window) claim(kind history.ClaimKind, pods model.Pods, deadline history.Deadline) history.Claim {
	return history.Claim{
		Kind: kind, Made: history.Now(), Cause: w.cause, Deadline: deadline, Streams: w.traffic.streams, State: w.traffic.env.drill.State(pods),
	}
}
