// Package check turns a history into a verdict. It is pure: it needs no cluster and reads no clock.
package check

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/netdrill/netdrill/framework/history"
)

// History judges every claim of a history, and the guarantees that hold without being claimed.
func History(h *history.History) Result {
	result := Result{Verdict: Pass}
	for _, claim := range h.Claims {
		result.Findings = append(result.Findings, Claim(h, claim))
	}
	if strangers := strangers(h); len(strangers) > 0 {
		result.Findings = append(result.Findings, summarize(history.Claim{Name: "only a Service's own pods ever answer for it"}, strangers))
	}
	result.Verdict, result.Reason = conclude(h, result.Findings)
	if result.Verdict == Pass {
		result.Verdict, result.Reason = concludeDeviations(h, result.Findings)
	}
	for _, diagnosis := range h.Diagnoses {
		if result.Verdict == Fail || result.Verdict == KnownDeviation {
			result.Reason += "\n  diagnosis: " + diagnosis.String()
			if diagnosis.Next != "" {
				result.Reason += "\n    next: " + diagnosis.Next
			}
		}
	}
	if h.CleanUpError != "" && !result.Verdict.Blocks() {
		result.Verdict = Inconclusive
		result.Reason = "could not clean up: " + h.CleanUpError
	}
	return result
}

// conclude returns the verdict of all that no known deviation excuses, the way in which the scenario ended included.
func conclude(h *history.History, findings []Finding) (Verdict, string) {
	verdict := Pass
	for _, finding := range findings {
		verdict = Worse(verdict, finding.Standing().Verdict)
	}
	end, why := ending(h)
	if verdict == Pass {
		return end, why
	}
	var reasons []string
	// Why the scenario stopped comes first, as claims that were cut short are only its consequence.
	if h.Ending.Kind == history.Stopped && h.Ending.Claim == "" && verdict == Inconclusive {
		reasons = append(reasons, why)
	}
	for _, finding := range findings {
		if finding.Standing().Verdict == verdict {
			reasons = append(reasons, finding.Standing().String())
		}
	}
	if end == Fail {
		return Fail, strings.Join(append(reasons, why), "\n")
	}
	return verdict, strings.Join(reasons, "\n")
}

// ending returns the verdict of a history whose claims all pass.
func ending(h *history.History) (Verdict, string) {
	baselines := 0
	for _, claim := range h.Claims {
		if claim.Kind == history.Baseline {
			baselines++
		}
	}
	switch {
	case h.Ending.Kind == history.Failed:
		return Fail, h.Ending.Reason
	case h.Ending.Kind == history.Skipped:
		return Skipped, h.Ending.Reason
	case h.Ending.Kind != history.Completed:
		return Inconclusive, cmp.Or(h.Ending.Reason, "the scenario did not reach its end")
	case baselines == 0:
		return Inconclusive, "the scenario proved no baseline"
	case baselines == len(h.Claims):
		return Inconclusive, "the scenario claimed nothing beyond its baseline"
	default:
		return Pass, ""
	}
}

// Claim judges one claim, which need not be among the history's own.
func Claim(h *history.History, claim history.Claim) Finding {
	finding := judge(h, claim, nil)
	if finding.Verdict == Fail {
		finding = withDeviations(h, finding)
	}
	return finding
}

// judge leaves out of its finding whatever the given deviations excuse.
func judge(h *history.History, claim history.Claim, excusing []history.Deviation) Finding {
	var details []Detail
	switch claim.Kind {
	case history.Baseline, history.Settles, history.Serves:
		details = settling(h, claim, excusing)
	case history.StaysStale:
		details = eachStream(h, claim, trial.staysStale)
	case history.Misroutes:
		details = eachStream(h, claim, trial.misroutes)
	case history.Lapses:
		details = lapses(h, claim)
	case history.Agrees:
		details = agrees(h, claim)
	case history.KeepsPace:
		details = keepsPace(h, claim)
	case history.Endures:
		details = endures(h, claim)
	case history.Uncut:
		details = uncut(h, claim)
	case history.Is:
		details = []Detail{fact(claim)}
	case history.Differs:
		details = differs(h, claim)
	case history.HappensWithin, history.HappensAfter, history.NeverHappens:
		details = []Detail{stage(claim, overloadOf(h, deviationsOf(h, claim)))}
	default:
		details = []Detail{{Subject: "the history", Verdict: Inconclusive, Text: fmt.Sprintf("has a claim of the unknown kind %q", claim.Kind)}}
	}
	finding := summarize(claim, excuseUntimed(h, claim, details, excusing))
	if finding.Verdict == Fail && claim.Kind == history.Settles {
		finding.Notes, finding.StaleSlices = sliceNotes(h, claim)
	}
	return finding
}

// Provisional judges that traffic settles as Claim does, but takes a few right probes for enough, and looks at none
// from before the deadline. It is for searching: its failures are as sound as any, and its passes prove nothing.
func Provisional(h *history.History, claim history.Claim) Finding {
	return summarize(claim, eachStream(h, claim, func(t trial) Detail {
		t.provisional = true
		return t.converges()
	}))
}

func eachStream(h *history.History, claim history.Claim, judge func(trial) Detail) []Detail {
	details := make([]Detail, 0, len(claim.Streams))
	for _, t := range trials(h, claim) {
		details = append(details, t.about(judge(t)))
	}
	return details
}
