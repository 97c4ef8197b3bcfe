package check

import (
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
)

// Worse returns the graver of two verdicts. A proven failure outranks any doubt.
func Worse(a, b Verdict) Verdict {
	gravity := map[Verdict]int{Inconclusive: 1, Fail: 2}
	if gravity[b] > gravity[a] {
		return b
	}
	return a
}

// Violation names the guarantee that was broken.
type Violation string

// The violations.
const (
	Stranger          Violation = "stranger"            // a pod that never backed the Service answered
	StaleBackend      Violation = "stale-backend"       // a pod answered that may not, or may no longer
	MissingBackend    Violation = "missing-backend"     // a pod got no share of the traffic
	Unanswered        Violation = "unanswered"          // a request that must be served was not
	NotRefused        Violation = "not-refused"         // a request that must be refused failed in another way
	LeftCluster       Violation = "left-cluster"        // no rule took a request, and it headed out of the cluster
	GarbledReply      Violation = "garbled-reply"       // the reply was not to this request
	WrongPort         Violation = "wrong-port"          // the right pod answered on the wrong port
	WrongSource       Violation = "wrong-source"        // the backend saw a source address that it must not
	WrongReplyAddress Violation = "wrong-reply-address" // a UDP reply came from elsewhere than was asked
	WrongRecords      Violation = "wrong-records"       // a look-up gave the wrong answer
	AffinityBroken    Violation = "affinity-broken"     // a client with affinity changed backend
	AffinityShared    Violation = "affinity-shared"     // all clients were given one backend
	TooLate           Violation = "too-late"            // a stage was not reached by its deadline
	TooEarly          Violation = "too-early"           // a stage was reached before it was allowed
)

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
}

// Detail is the judgement of one subject of a claim, which is usually one stream.
type Detail struct {
	Subject   string
	Via       string // the node whose proxy the subject's traffic passes, or the DNS server that it asks
	Verdict   Verdict
	Violation Violation
	Text      string
	// Pending marks an Inconclusive that more probing may resolve.
	Pending  bool
	Took     time.Duration
	Measured bool
}

// Pending reports whether the finding waits only for more samples.
func (f Finding) Pending() bool {
	for _, detail := range f.Details {
		if detail.Verdict != Pass && !detail.Pending {
			return false
		}
	}
	return f.Verdict == Inconclusive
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
