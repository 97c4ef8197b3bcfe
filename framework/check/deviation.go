package check

import (
	"fmt"
	"slices"

	"github.com/netdrill/netdrill/framework/history"
)

// withDeviations applies what the profile knew. A deviation excuses only the violations that it names, in the claim
// that it names; and once it stops happening it must be taken off the list, or it would hide its own return.
func withDeviations(result Result, h *history.History) Result {
	if result.Verdict == Pass {
		for _, deviation := range h.Deviations {
			if !deviation.Intermittent {
				result.Verdict = Fail
				result.Reason = fmt.Sprintf("passed, but the profile says that %q fails (%s): if that is fixed, end the entry's version range",
					deviation.Claim, deviation.Link)
			}
		}
		return result
	}
	if result.Verdict != Fail || h.Ending.Kind == history.Failed {
		return result
	}

	var link string
	var doubts []Finding
	for _, finding := range result.Findings {
		switch i := slices.IndexFunc(h.Deviations, finding.ExplainedBy); {
		case finding.Verdict == Fail && i < 0:
			return result
		case finding.Verdict == Fail:
			link = h.Deviations[i].Link
		case finding.Verdict == Inconclusive:
			doubts = append(doubts, finding)
		}
	}
	if len(doubts) > 0 {
		result.Verdict, result.Reason = Inconclusive, doubts[0].String()
		return result
	}
	result.Verdict, result.Reason = KnownDeviation, "known deviation, "+link+"\n"+result.Reason
	return result
}

// ExplainedBy reports whether a deviation names the claim, and every violation of it.
func (f Finding) ExplainedBy(deviation history.Deviation) bool {
	unlisted := func(violation Violation) bool { return !slices.Contains(deviation.Violations, string(violation)) }
	return f.Claim.Name == deviation.Claim && !slices.ContainsFunc(f.Details, func(d Detail) bool {
		return d.Verdict == Fail && (unlisted(d.Violation) || slices.ContainsFunc(d.Also, unlisted))
	})
}
