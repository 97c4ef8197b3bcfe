package report

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report/timeline"
)

// Scenario is one scenario's verdict.
type Scenario struct {
	ID           string                `json:"id"`
	Summary      string                `json:"summary"`
	Verdict      check.Verdict         `json:"verdict"`
	Reason       string                `json:"reason"`
	Seconds      float64               `json:"seconds"`
	Measurements []Measurement         `json:"measurements"`
	Violations   []Violation           `json:"violations,omitempty"`
	Diagnoses    []history.Diagnosis   `json:"diagnoses,omitempty"`
	Observations []history.Observation `json:"observations,omitempty"`
	// Probed are the nodes from or through which it sent probes.
	Probed []string `json:"probed,omitempty"`
	// Intermittent marks a known deviation that does not show in every run.
	Intermittent bool `json:"intermittent,omitempty"`
	// Again is the command that runs it again.
	Again string `json:"again,omitempty"`
	// Tally counts its verdicts if it was run several times. All else is then of the worst of those runs.
	Tally map[check.Verdict]int `json:"tally,omitempty"`

	// Folder holds its history and its evidence.
	Folder Folder `json:"-"`
	// Timeline is set once it has been judged.
	Timeline *timeline.Timeline `json:"-"`
}

// Violation is one guarantee that one client saw broken.
type Violation struct {
	Kind    check.Violation `json:"kind"`
	Claim   string          `json:"claim"`
	Subject string          `json:"subject"`
	Via     string          `json:"via,omitempty"`
	Text    string          `json:"text"`
}

// Judge fills in a scenario's verdict and measurements from its history.
func (s *Scenario) Judge(h *history.History) {
	result := check.History(h)
	s.Verdict, s.Reason, s.Measurements, s.Violations = result.Verdict, result.Reason, []Measurement{}, nil
	s.Diagnoses, s.Observations, s.Timeline = h.Diagnoses, h.Observations, timeline.New(h, result)
	s.Probed = probedNodes(h)
	s.Intermittent = s.Verdict == check.KnownDeviation && !slices.ContainsFunc(h.Deviations, func(d history.Deviation) bool { return !d.Intermittent })
	for _, finding := range result.Findings {
		switch finding.Claim.Kind {
		case history.Settles, history.Serves, history.HappensWithin, history.HappensAfter:
			s.Measurements = append(s.Measurements, measurement(finding))
		default:
		}
		for _, d := range finding.Details {
			if d.Verdict == check.Fail {
				s.Violations = append(s.Violations, Violation{d.Violation, finding.Claim.Name, d.Subject, d.Via, d.Text})
			}
		}
	}
}

const evidenceLabel, againLabel = "\n  evidence: ", "\n  again:    "

// PointToEvidence ends the reason with where the evidence is, if there is any, and how to get it again.
func (s *Scenario) PointToEvidence() {
	if _, err := os.Stat(s.Folder.Evidence(s.ID)); err == nil && s.Verdict != check.Pass {
		if s.Reason += evidenceLabel + s.Folder.Evidence(s.ID) + "/"; s.Again != "" {
			s.Reason += againLabel + s.Again
		}
	}
}

// Explanation returns the reason without the diagnosis and the pointers that end it.
func (s Scenario) Explanation() string {
	text, _, _ := strings.Cut(s.Reason, "\n  diagnosis: ")
	text, _, _ = strings.Cut(text, evidenceLabel)
	return text
}

// Headline says in one line why it did not pass, and where that was placed.
func (s Scenario) Headline() string {
	line := FirstLine(s.Reason)
	if s.Verdict != check.Fail {
		return line
	}
	if via := s.FailedVia(); len(via) > 0 {
		line += "; failed through " + strings.Join(via, ", ")
	}
	for _, diagnosis := range s.Causes() {
		line += "; diagnosis: " + diagnosis.String()
	}
	return line
}

// Causes returns its diagnoses, with those that differ only in their place made one.
func (s Scenario) Causes() (causes []history.Diagnosis) {
	for _, d := range s.Diagnoses {
		if i := slices.IndexFunc(causes, func(c history.Diagnosis) bool { return c.Layer == d.Layer && c.Evidence == d.Evidence }); i >= 0 {
			causes[i].Where += ", " + d.Where
		} else {
			causes = append(causes, d)
		}
	}
	return causes
}

// FailedVia returns the nodes and DNS servers that its failing traffic passed.
func (s Scenario) FailedVia() (via []string) {
	for _, violation := range s.Violations {
		if violation.Via != "" {
			via = append(via, violation.Via)
		}
	}
	slices.Sort(via)
	return slices.Compact(via)
}

// Brief is its cell in a matrix: the verdict and, for a pass, the measurement that came nearest to its deadline.
func (s Scenario) Brief() string {
	switch nearest, _ := s.nearest(); {
	case s.Verdict.Blocks():
		return strings.ToUpper(string(s.Verdict)) + s.Frequency()
	case s.Verdict != check.Pass || nearest == nil:
		return string(s.Verdict)
	default:
		return fmt.Sprintf("pass, %.1fs of %gs", *nearest.Seconds, *nearest.DeadlineSeconds)
	}
}

// Frequency follows the verdict of a scenario that was run several times, and says in how many runs it got that.
func (s Scenario) Frequency() string {
	if runs := s.runs(); runs > 1 {
		return fmt.Sprintf(" in %d of %d runs", s.Tally[s.Verdict], runs)
	}
	return ""
}

func (s Scenario) runs() (total int) {
	for _, count := range s.Tally {
		total += count
	}
	return total
}

func (s Scenario) nearest() (nearest *Measurement, most float64) {
	for _, m := range s.Measurements {
		if used, timed := m.Used(); timed && (nearest == nil || used > most) {
			nearest, most = &m, used
		}
	}
	return nearest, most
}

// FirstLine returns the first line of a reason or an error.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}
