package check_test

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
)

func TestAPodThatTheNextChangeBringsAsksNoMoreOfTheClaimBefore(t *testing.T) {
	before, after := pods("web", 1), pods("web", 2)
	h := change{before: before, after: after, plane: spread(1, before).then(second, spread(2, after)), length: 10 * second}.history()
	// The baseline has enough samples for its one backend, and not for two. The new pod is ready very soon after it.
	h.Claims[0].Cause, h.Claims[0].Deadline = moment(-second), history.Deadline{}
	added := slices.IndexFunc(h.Events, func(e history.Event) bool { return e.Pod != nil && e.Pod.UID == after[1].UID })
	h.Events[added].At = at(400 * time.Millisecond)
	NewWithT(t).Expect(check.History(h)).To(HaveField("Verdict", check.Pass))
}

// A scenario goes on as soon as a claim passes, so nothing but a wrong probe may take that pass back.
func TestAPodThatJoinsLaterTakesNothingFromAClaimThatHasPassed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		backends := rapid.IntRange(1, 3).Draw(t, "backends")
		sincePassed := duration(t, "from the pass to the next change", interval, 2*second)
		h := joinedLate(backends, check.SamplesToHold(backends), sincePassed, duration(t, "joined", 0, sincePassed-interval))
		if finding := check.Claim(h, h.Claims[0]); finding.Verdict != check.Pass {
			t.Fatal(finding)
		}
	})
}

func TestProbesAfterAPodHasJoinedCountForLess(t *testing.T) {
	// (1/2)¹⁰ × (2/3)ⁿ falls below one in a million at n = 17.
	for after, verdict := range map[int]check.Verdict{16: check.Inconclusive, 17: check.Pass} {
		h := joinedLate(1, 10, time.Duration(after)*interval, 0)
		if finding := check.Claim(h, h.Claims[0]); finding.Verdict != verdict {
			t.Errorf("%d probes after the pod joined: %s", after, finding)
		}
	}
}

func TestAnOnlyBackendIsNotLateBecauseAnotherJoins(t *testing.T) {
	h := joinedLate(1, 20, second, 0)
	claim := h.Claims[0]
	claim.Deadline = history.Deadline{}
	h.Streams[0].Samples = slices.DeleteFunc(h.Streams[0].Samples, func(s history.Sample) bool { return !s.Start.After(claim.Cause.At) })
	if finding := check.Claim(h, claim); finding.Verdict != check.Pass {
		t.Fatal(finding)
	}
}

// joinedLate is a history whose baseline has had some probes at a moment, and then stands for some time more. A pod that it
// does not name turns ready within that time.
func joinedLate(backends, probes int, stands, joined time.Duration) *history.History {
	all := pods("web", backends+1)
	h := change{before: all[:backends], after: all, plane: spread(2, all), length: 10 * second}.history()
	h.Claims[0].Cause = moment(-stands - time.Duration(probes)*interval)
	h.Claims[0].Deadline = history.Deadline{Limit: time.Duration(probes) * interval}
	added := slices.IndexFunc(h.Events, func(e history.Event) bool { return e.Pod != nil && e.Pod.UID == all[backends].UID })
	h.Events[added].At = at(joined - stands)
	return h
}
