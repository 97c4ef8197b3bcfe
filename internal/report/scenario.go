package report

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report/timeline"
)

// Scenario is one scenario's verdict. Judge, Conclude and MarkNotRun keep the verdict and its reasons in step.
type Scenario struct {
	ID      string        `json:"id"`
	Summary string        `json:"summary"`
	Verdict check.Verdict `json:"verdict"`
	// Reason is Explanation, and then any diagnoses, where the evidence is, and how to run it again.
	Reason string `json:"reason"`
	// Explanation says why it did not pass.
	Explanation string `json:"explanation,omitempty"`
	// NotRun is set if its run never came to it.
	NotRun NotRunCause `json:"notRun,omitempty"`
	// KnownBugs are the links of the deviations that it showed, if that is its verdict.
	KnownBugs []string `json:"knownBugs,omitempty"`

	Seconds      float64               `json:"seconds"`
	Measurements []Measurement         `json:"measurements"`
	Violations   []Violation           `json:"violations,omitempty"`
	Outages      []Outage              `json:"outages,omitempty"`
	Diagnoses    []history.Diagnosis   `json:"diagnoses,omitempty"`
	Observations []history.Observation `json:"observations,omitempty"`
	// Probed are the nodes from or through which it sent probes.
	Probed []string `json:"probed,omitempty"`
	// SharedWith has the ids of the scenarios that watched the same outage. Its time includes waiting for them.
	SharedWith []string `json:"sharedWith,omitempty"`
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

// Conclude gives the scenario a verdict that does not come from its history, in place of any that it had.
func (s *Scenario) Conclude(verdict check.Verdict, reason string) {
	s.Verdict = verdict
	s.Reason = reason
	s.Explanation = reason
	s.NotRun = ""
	s.KnownBugs = nil
}

// Judge fills in a scenario's verdict and measurements from its history.
func (s *Scenario) Judge(h *history.History) {
	result := check.History(h)
	s.Conclude(result.Verdict, result.Reason)
	if len(h.Diagnoses) > 0 {
		undiagnosed := *h
		undiagnosed.Diagnoses = nil
		s.Explanation = check.History(&undiagnosed).Reason
	}
	s.Intermittent = false
	if s.Verdict == check.KnownDeviation {
		s.KnownBugs = knownBugs(result.Findings)
		s.Intermittent = !slices.ContainsFunc(h.Deviations, func(d history.Deviation) bool { return !d.Intermittent })
	}
	s.Measurements = measurements(result.Findings)
	s.Violations = violations(result.Findings)
	s.Outages = outages(h)
	s.Diagnoses = h.Diagnoses
	s.Observations = h.Observations
	s.Probed = probedNodes(h)
	s.Timeline = timeline.New(h, result)
}

func knownBugs(findings []check.Finding) []string {
	var links []string
	for _, finding := range findings {
		if !finding.Excused() {
			continue
		}
		for _, deviation := range finding.Known {
			links = append(links, deviation.Link)
		}
	}
	return distinct(links)
}

func violations(findings []check.Finding) []Violation {
	var all []Violation
	for _, finding := range findings {
		for _, d := range finding.Details {
			if d.Verdict == check.Fail {
				all = append(all, Violation{Kind: d.Violation, Claim: finding.Claim.Name, Subject: d.Subject, Via: d.Via, Text: d.Text})
			}
		}
	}
	return all
}

// PointToEvidence ends the reason with where the evidence is, if there is any, and how to get it again.
func (s *Scenario) PointToEvidence() {
	folder := s.Folder.Evidence(s.ID)
	if _, err := os.Stat(folder); err != nil || s.Verdict == check.Pass {
		return
	}
	s.Reason += "\n  evidence: " + folder + "/"
	if s.Again != "" {
		s.Reason += "\n  again:    " + s.Again
	}
}

// Area returns the part of its id before the slash, such as udp.
func (s Scenario) Area() string { return path.Dir(s.ID) }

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
	nearest, _ := s.nearest()
	switch {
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
			nearest = &m
			most = used
		}
	}
	return nearest, most
}

// FirstLine returns the first line of a reason or an error.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}
