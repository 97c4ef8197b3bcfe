package check_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
)

func saturated(h *history.History, from, until time.Duration) *history.History {
	h.Saturated = append(h.Saturated, history.Period{From: at(from), Until: at(until)})
	return h
}

func TestADeadlinesClockStopsWhileTheMachineIsSaturated(t *testing.T) {
	old, fresh := pods("old", 2), pods("new", 2)
	grown := append(pods("old", 2), fresh[0])
	late := change{before: old, after: fresh, plane: spread(2, old).then(8*second, spread(3, fresh)), length: 30 * second}
	lateShare := change{before: old, after: grown, plane: spread(2, old).then(8*second, spread(3, grown)), length: 30 * second}
	never := change{before: old, after: fresh, plane: spread(2, old), length: 30 * second}
	lossy := change{before: old, after: fresh, plane: spread(2, fresh).except(20*second, interval, always(history.TimedOut)), length: 40 * second}
	refusing := change{before: old, after: fresh, plane: spread(2, fresh).except(20*second, interval, always(history.Refused)), length: 40 * second}
	timely := change{before: old, after: fresh, plane: spread(2, fresh), length: 30 * second}

	for name, test := range map[string]struct {
		change      change
		from, until time.Duration
		want        check.Verdict
	}{
		"late by less than the saturation":       {late, second, 5 * second, check.Inconclusive},
		"late by more":                           {late, second, 3 * second, check.Fail},
		"saturated before the change":            {late, -10 * second, 0, check.Fail},
		"saturated once it had converged":        {late, 8 * second, 30 * second, check.Fail},
		"a share late by less":                   {lateShare, second, 5 * second, check.Inconclusive},
		"a share late by more":                   {lateShare, second, 3 * second, check.Fail},
		"wrong for longer than the saturation":   {never, 0, 20 * second, check.Fail},
		"wrong and saturated throughout":         {never, 0, 30 * second, check.Inconclusive},
		"a time-out within the saturation":       {lossy, 19 * second, 22 * second, check.Inconclusive},
		"a time-out that outlasts it":            {lossy, 19 * second, 20*second + timeout/2, check.Fail},
		"a refusal, which no wait could explain": {refusing, 19 * second, 22 * second, check.Fail},
		"in time for all that":                   {timely, -lead, 30 * second, check.Pass},
	} {
		result := check.History(saturated(test.change.history(), test.from, test.until))
		NewWithT(t).Expect(result.Verdict).To(Equal(test.want), "%s: %s", name, result.Reason)
	}
}

func TestOnlyAMissThatGoesOnIsWorthWatchingFurther(t *testing.T) {
	g, old, fresh := NewWithT(t), pods("old", 2), pods("new", 2)
	for mended, pending := range map[time.Duration]bool{8 * second: false, time.Hour: true} {
		h := change{before: old, after: fresh, plane: spread(2, old).then(mended, spread(3, fresh)), length: 30 * second}.history()
		finding := check.Claim(saturated(h, 0, 30*second), h.Claims[1])
		g.Expect(finding.String()).To(ContainSubstring("the machine had no processor to spare"))
		g.Expect(finding.Pending()).To(Equal(pending))
	}
}

func TestSaturationExplainsNeitherAKnownDeviationNorAProvenFault(t *testing.T) {
	g := NewWithT(t)
	stale := change{before: pods("old", 2), after: pods("new", 2), plane: spread(2, pods("old", 2)), length: 30 * second}

	h := saturated(stale.history(), -lead, 30*second)
	h.Deviations = []history.Deviation{{Claim: "traffic follows", Violations: []string{string(check.StaleBackend)}}}
	g.Expect(check.History(h).Verdict).To(Equal(check.KnownDeviation))

	h = saturated(stale.history(), -lead, 30*second)
	h.Claims[1].Kind = history.StaysStale
	g.Expect(check.History(h).Verdict).To(Equal(check.Pass))
}

func TestSaturationExplainsAStageOnlyByAsMuchAsItLasted(t *testing.T) {
	for name, test := range map[string]struct {
		kind                 history.ClaimKind
		reached, from, until time.Duration
		want                 check.Verdict
	}{
		"late by less":                         {history.HappensWithin, 7 * second, 0, 3 * second, check.Inconclusive},
		"late by more":                         {history.HappensWithin, 9 * second, 0, 3 * second, check.Fail},
		"early, with its cause seen late":      {history.HappensAfter, 3 * second, -3 * second, 0, check.Inconclusive},
		"early, with the load after its cause": {history.HappensAfter, 3 * second, 0, 3 * second, check.Fail},
	} {
		claim := history.Claim{Kind: test.kind, Cause: moment(0), Deadline: deadline, Reached: at(test.reached), Made: at(test.reached)}
		NewWithT(t).Expect(check.Claim(saturated(&history.History{}, test.from, test.until), claim).Verdict).To(Equal(test.want), name)
	}
}
