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

	for _, finding := range result.Findings {
		result.Verdict = Worse(result.Verdict, finding.Verdict)
	}
	var reasons []string
	for _, finding := range result.Findings {
		if finding.Verdict != Pass && finding.Verdict == result.Verdict {
			reasons = append(reasons, finding.String())
		}
	}
	if verdict, reason := ending(h); verdict == Fail || result.Verdict == Pass {
		result.Verdict, reasons = verdict, append(reasons, reason)
	}
	result.Reason = strings.Join(reasons, "\n")
	for _, diagnosis := range h.Diagnoses {
		if result.Verdict == Fail {
			result.Reason += "\n  diagnosis: " + diagnosis.String()
		}
	}
	if result = withDeviations(result, h); h.CleanUpError != "" && !result.Verdict.Blocks() {
		result.Verdict, result.Reason = Inconclusive, "could not clean up: "+h.CleanUpError
	}
	return result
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
	var details []Detail
	switch claim.Kind {
	case history.Baseline:
		details = eachStream(h, claim, trial.baseline)
	case history.Settles, history.Serves:
		details = eachStream(h, claim, trial.settles)
	case history.StaysStale:
		details = eachStream(h, claim, trial.staysStale)
	case history.Misroutes:
		details = eachStream(h, claim, trial.misroutes)
	case history.Lapses:
		details = lapses(h, claim)
	case history.Agrees:
		details = agrees(h, claim)
	case history.Is:
		details = []Detail{fact(claim)}
	case history.Differs:
		details = differs(h, claim)
	case history.HappensWithin, history.HappensAfter, history.NeverHappens:
		details = []Detail{stage(claim, overloadOf(h, claim))}
	default:
		details = []Detail{{Subject: "the history", Verdict: Inconclusive, Text: fmt.Sprintf("has a claim of the unknown kind %q", claim.Kind)}}
	}
	finding := summarize(claim, details)
	if finding.Verdict == Fail && claim.Kind == history.Settles {
		finding.Notes, finding.StaleSlices = sliceNotes(h, claim)
	}
	return finding
}

// Glance judges that traffic settles as Claim does, but takes a few right probes for enough. It is for searching: its
// failures are as sound as any, and its passes prove nothing.
func Glance(h *history.History, claim history.Claim) Finding {
	return summarize(claim, eachStream(h, claim, func(t trial) Detail {
		t.brief = true
		return t.settles()
	}))
}

func eachStream(h *history.History, claim history.Claim, judge func(trial) Detail) []Detail {
	details := make([]Detail, 0, len(claim.Streams))
	for _, t := range trials(h, claim) {
		detail := judge(t)
		detail.Subject, detail.Via = t.stream.String(), t.stream.Via()
		details = append(details, detail)
	}
	return details
}
