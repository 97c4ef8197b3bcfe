package check

import (
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// Verdict is the judgement of a scenario, a claim or one client.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "pass"
	Fail Verdict = "fail"
	// Inconclusive means that the history proves neither. It blocks a gate.
	Inconclusive Verdict = "inconclusive"
	Skipped      Verdict = "skipped"
	// KnownDeviation means that it failed just as the profile says that it does. It does not block a gate.
	KnownDeviation Verdict = "known-deviation"
)

// Blocks reports whether the verdict keeps a gate shut.
func (v Verdict) Blocks() bool { return v != Pass && v != Skipped && v != KnownDeviation }

// Worse returns the graver of two verdicts. A proven failure outranks any doubt.
func Worse(a, b Verdict) Verdict {
	gravity := map[Verdict]int{Inconclusive: 1, Fail: 2}
	if gravity[b] > gravity[a] {
		return b
	}
	return a
}

// Result is the judgement of a whole history.
type Result struct {
	Verdict Verdict
	// Reason explains any verdict but Pass.
	Reason   string
	Findings []Finding
}

// Finding is the judgement of one claim.
type Finding struct {
	Claim   history.Claim
	Verdict Verdict
	// Took is the time from the cause until the slowest client was right, if Measured.
	Took     time.Duration
	Measured bool
	Details  []Detail
	// Notes are facts from the history that help to place a failure.
	Notes []string
	// StaleSlices names the Services of a failed claim whose EndpointSlices never came right.
	StaleSlices []string
	// Known are the deviations that name a violation of a failed claim.
	Known []history.Deviation
	// Unexcused is a failed claim judged again, without what its known deviations excuse. It is nil if it has none.
	Unexcused *Finding
}

// Detail is the judgement of one subject of a claim, which is usually one stream.
type Detail struct {
	Subject string
	// Stream is the subject's index in the history, if it is a stream.
	Stream  int
	Via     string // the node whose proxy the subject's traffic passes, or the DNS server that it asks
	Verdict Verdict
	// Violation is the one that Text describes.
	Violation Violation
	Text      string
	// Wrong is the time for which a failing stream was wrong without a break.
	Wrong history.Period
	// Pending marks an Inconclusive that more probing may resolve.
	Pending  bool
	Took     time.Duration
	Measured bool
}

// Standing returns the finding as it counts: without what known deviations excuse.
func (f Finding) Standing() Finding {
	if f.Unexcused != nil {
		return *f.Unexcused
	}
	return f
}

// Excused reports whether the claim failed just as its known deviations say, and leaves no doubt of anything else.
func (f Finding) Excused() bool { return f.Unexcused != nil && f.Unexcused.Verdict == Pass }

// Pending reports whether more probing may yet decide the finding.
func (f Finding) Pending() bool {
	standing := f.Standing()
	return standing.Verdict == Inconclusive && slices.ContainsFunc(standing.Details, func(d Detail) bool { return d.Pending })
}

func summarize(claim history.Claim, details []Detail) Finding {
	if len(details) == 0 {
		details = []Detail{{Subject: "the scenario", Verdict: Inconclusive, Text: "made this claim about no traffic at all"}}
	}
	finding := Finding{Claim: claim, Verdict: Pass, Measured: true, Details: details}
	for _, detail := range details {
		finding.Verdict = Worse(finding.Verdict, detail.Verdict)
		finding.Took = max(finding.Took, detail.Took)
		finding.Measured = finding.Measured && detail.Measured
	}
	return finding
}
