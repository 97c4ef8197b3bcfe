// Package report turns a run's verdicts into report.json, junit.xml and the table that ends the run.
package report

import (
	"encoding/json"
	"errors"
	"math"
	"path/filepath"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/atomicfile"
)

// SchemaVersion is the version of report.json's format.
const SchemaVersion = 1

// The program's exit statuses.
const (
	ExitPassed      = 0
	ExitFailed      = 1
	ExitCouldNotRun = 2
)

// Run is report.json.
type Run struct {
	SchemaVersion int           `json:"schemaVersion"`
	Profile       string        `json:"profile"`
	Kubernetes    string        `json:"kubernetes"`
	Verdict       check.Verdict `json:"verdict"`
	Images        string        `json:"images"`
	Seed          int64         `json:"seed"`
	Began         time.Time     `json:"began"`
	Seconds       float64       `json:"seconds"`
	Boot          Boot          `json:"boot"`
	Scenarios     []Scenario    `json:"scenarios"`
	// Tables are the scenarios' observations, put together.
	Tables []Table `json:"tables,omitempty"`
}

// Boot is how getting a working cluster went.
type Boot struct {
	Seconds float64 `json:"seconds"`
	Reused  bool    `json:"reused,omitempty"`
	Error   string  `json:"error,omitempty"`
}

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
}

// Measurement is the time from a cause until something was so.
type Measurement struct {
	Name    string        `json:"name"`
	Verdict check.Verdict `json:"verdict"`
	// Seconds is null if it never was.
	Seconds *float64 `json:"seconds"`
	// DeadlineSeconds is the most that is allowed, and NotBeforeSeconds the least. A measurement has one of them.
	DeadlineSeconds  *float64 `json:"deadlineSeconds,omitempty"`
	NotBeforeSeconds *float64 `json:"notBeforeSeconds,omitempty"`
	Derivation       string   `json:"derivation"`
	Since            string   `json:"since"`
	Clients          []Client `json:"clients,omitempty"`
}

// Client is one client's share of a measurement, which is the slowest client's.
type Client struct {
	Name    string   `json:"name"`
	Seconds *float64 `json:"seconds"`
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
	s.Diagnoses, s.Observations = h.Diagnoses, h.Observations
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

func measurement(finding check.Finding) Measurement {
	claim := finding.Claim
	m := Measurement{
		Name: claim.Name, Verdict: finding.Verdict, Seconds: measured(finding.Took, finding.Measured),
		Derivation: claim.Deadline.Derivation, Since: claim.Cause.What,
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

// Seconds returns a duration as reports write it, to the millisecond.
func Seconds(d time.Duration) float64 { return math.Round(d.Seconds()*1e3) / 1e3 }

// Gate returns the verdict of the whole run. One in which every scenario was skipped does not pass.
func (r *Run) Gate() check.Verdict {
	verdict, passed := check.Pass, false
	for _, scenario := range r.Scenarios {
		verdict = check.Worse(verdict, scenario.Verdict)
		passed = passed || scenario.Verdict == check.Pass || scenario.Verdict == check.KnownDeviation
	}
	if r.Boot.Error != "" || !passed {
		return check.Worse(verdict, check.Inconclusive)
	}
	return verdict
}

// ExitStatus returns the program's exit status for a run's verdict.
func ExitStatus(verdict check.Verdict) int {
	switch verdict {
	case check.Pass:
		return ExitPassed
	case check.Fail:
		return ExitFailed
	default:
		return ExitCouldNotRun
	}
}

// Save writes report.json and junit.xml into dir.
func (r *Run) Save(dir string) error {
	r.SchemaVersion, r.Verdict, r.Tables = SchemaVersion, r.Gate(), r.tables()
	asJSON, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	asXML, err := r.junit()
	if err != nil {
		return err
	}
	return errors.Join(
		atomicfile.Write(filepath.Join(dir, File), append(asJSON, '\n')),
		atomicfile.Write(filepath.Join(dir, "junit.xml"), append(asXML, '\n')),
	)
}
