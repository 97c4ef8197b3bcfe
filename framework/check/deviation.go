package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/history"
)

// deviationsOf returns the deviations that may excuse something of a claim.
func deviationsOf(h *history.History, claim history.Claim) []history.Deviation {
	return slices.DeleteFunc(slices.Clone(h.Deviations), func(d history.Deviation) bool { return d.Claim != claim.Name || d.Blocks })
}

// forStream keeps those of some deviations that a stream's client may show.
func forStream(deviations []history.Deviation, stream history.Stream) []history.Deviation {
	return slices.DeleteFunc(slices.Clone(deviations), func(d history.Deviation) bool { return !d.Covers(stream.Client.Vantage) })
}

func names(d history.Deviation, violation Violation) bool {
	return slices.Contains(d.Violations, string(violation))
}

// withDeviations judges a failed claim a second time, with the excused probes taken for right. All else that a pass
// needs must still be shown, so an excuse can hide neither another violation nor any doubt.
func withDeviations(h *history.History, failed Finding) Finding {
	for _, d := range h.Deviations {
		shown := slices.ContainsFunc(failed.Details, func(detail Detail) bool { return detail.Verdict == Fail && names(d, detail.Violation) })
		if d.Claim == failed.Claim.Name && shown {
			failed.Known = append(failed.Known, d)
		}
		if d.Claim == failed.Claim.Name && shown && d.Blocks {
			failed.Notes = append(failed.Notes, "this is a known bug, which the profile does not excuse: "+d.Link)
		}
	}
	if excusing := deviationsOf(h, failed.Claim); len(excusing) > 0 {
		rest := judge(h, failed.Claim, excusing)
		rest.Notes = failed.Notes
		failed.Unexcused = &rest
	}
	return failed
}

// concludeDeviations returns the verdict of a whole history in which nothing is wrong but what is excused.
func concludeDeviations(h *history.History, findings []Finding) (Verdict, string) {
	for _, d := range h.Deviations {
		shown := slices.ContainsFunc(findings, func(f Finding) bool { return f.Claim.Name == d.Claim && f.Verdict == Fail })
		// An entry that has stopped happening must leave the list, or it would hide the bug's return.
		if !shown && !d.Intermittent {
			return Fail, fmt.Sprintf("passed, but the profile says that %q fails (%s): if that is fixed, end the entry's version range", d.Claim, d.Link)
		}
	}
	var links, reasons []string
	for _, finding := range findings {
		if !finding.Excused() {
			continue
		}
		reasons = append(reasons, finding.String())
		for _, d := range finding.Known {
			if !slices.Contains(links, d.Link) {
				links = append(links, d.Link)
			}
		}
	}
	if len(reasons) == 0 {
		return Pass, ""
	}
	return KnownDeviation, "known deviation, " + strings.Join(links, " and ") + "\n" + strings.Join(reasons, "\n")
}

// excuseUntimed applies deviations to the kinds of claim that judge no single probes.
func excuseUntimed(h *history.History, claim history.Claim, details []Detail, excusing []history.Deviation) []Detail {
	if claim.Kind == history.Baseline || claim.Kind == history.Settles || claim.Kind == history.Serves {
		return details
	}
	for i, detail := range details {
		excuses := func(d history.Deviation) bool {
			otherClient := slices.ContainsFunc(claim.Streams, func(stream int) bool { return !d.Covers(h.Streams[stream].Client.Vantage) })
			inTime := d.Lasts == 0 || detail.Measured && (detail.Took-claim.Deadline.Limit).Abs() <= d.Lasts
			return names(d, detail.Violation) && !otherClient && inTime
		}
		if detail.Verdict == Fail && slices.ContainsFunc(excusing, excuses) {
			details[i].Verdict = Pass
		}
	}
	return details
}
