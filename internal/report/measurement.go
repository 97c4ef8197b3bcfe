package report

import (
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
)

// Measurement is the time from a cause until something was so.
type Measurement struct {
	Name    string        `json:"name"`
	Verdict check.Verdict `json:"verdict"`
	// Seconds is null if it never was.
	Seconds *float64 `json:"seconds"`
	// DeadlineSeconds is the most that is allowed, and NotBeforeSeconds the least. A measurement has one of them.
	DeadlineSeconds  *float64 `json:"deadlineSeconds,omitempty"`
	NotBeforeSeconds *float64 `json:"notBeforeSeconds,omitempty"`
	// Deadline is the limit's name.
	Deadline   string   `json:"deadline,omitempty"`
	Derivation string   `json:"derivation"`
	Since      string   `json:"since"`
	Clients    []Client `json:"clients,omitempty"`
}

// Client is one client's share of a measurement, which is the slowest client's.
type Client struct {
	Name    string   `json:"name"`
	Seconds *float64 `json:"seconds"`
}

// measurements returns one for each claim that has a cause to measure from.
func measurements(findings []check.Finding) []Measurement {
	all := []Measurement{}
	for _, finding := range findings {
		switch finding.Claim.Kind {
		case history.Settles, history.Serves, history.HappensWithin, history.HappensAfter, history.Endures, history.Uncut:
			all = append(all, measurement(finding))
		default:
		}
	}
	return all
}

func measurement(finding check.Finding) Measurement {
	claim := finding.Claim
	m := Measurement{
		Name: claim.Name, Verdict: finding.Verdict, Seconds: measured(finding.Took, finding.Measured),
		Deadline: claim.Deadline.Name, Derivation: claim.Deadline.Derivation, Since: claim.Cause.What,
	}
	if claim.Kind == history.HappensAfter {
		m.NotBeforeSeconds = new(Seconds(claim.Deadline.Limit))
	} else {
		m.DeadlineSeconds = new(Seconds(claim.Deadline.Limit))
	}
	if len(claim.Streams) > 0 {
		for _, detail := range finding.Details {
			m.Clients = append(m.Clients, Client{detail.Subject, measured(detail.Took, detail.Measured)})
		}
	}
	return m
}

func measured(took time.Duration, known bool) *float64 {
	if !known {
		return nil
	}
	return new(Seconds(took))
}

// Used returns the share of its deadline that it took, if it had one and met or missed it at a known time.
func (m Measurement) Used() (share float64, timed bool) {
	if m.Seconds == nil || m.DeadlineSeconds == nil || *m.DeadlineSeconds <= 0 {
		return 0, false
	}
	return *m.Seconds / *m.DeadlineSeconds, true
}

// Timed reports whether it is a time at all. A claim about every probe has no deadline, and only holds or does not.
func (m Measurement) Timed() bool { return m.DeadlineSeconds == nil || *m.DeadlineSeconds > 0 }

// Took returns the time as text, or else whether the claim held.
func (m Measurement) Took() string {
	switch {
	case m.Timed() && m.Seconds == nil:
		return "not seen"
	case m.Timed(), m.Deadline == check.Budget && m.Seconds != nil:
		return fmt.Sprintf("%.2fs", *m.Seconds)
	case m.Verdict == check.Pass:
		return "held"
	case m.Verdict == check.Inconclusive:
		return "not shown to hold"
	default:
		return "did not hold"
	}
}

// Limit returns the deadline as text.
func (m Measurement) Limit() string {
	switch {
	case m.NotBeforeSeconds != nil:
		return fmt.Sprintf("at least %gs", *m.NotBeforeSeconds)
	case m.Timed(), m.Deadline == check.Budget:
		return fmt.Sprintf("%gs", *m.DeadlineSeconds)
	default:
		return "no deadline"
	}
}
