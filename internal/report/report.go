// Package report holds the verdicts of runs, and writes them as JSON, JUnit, Markdown and text.
package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/base/atomicfile"
)

// SchemaVersion is the version of report.json's format.
const SchemaVersion = 1

// ExistingCluster is what a run on a user's own cluster has in place of a source of images.
const ExistingCluster = "existing"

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
	// StartError is set in the report of a run that did not start, which takes the place of an earlier one's pass.
	StartError string `json:"startError,omitempty"`
	// Setup is nil in a report of the first release.
	Setup *Setup `json:"setup,omitempty"`
	// Drift says how a kept cluster was no longer set as its profile had booted it.
	Drift []string `json:"drift,omitempty"`
	// Nodes are all of the cluster's. Those that the run left out from the start have a reason.
	Nodes []Node `json:"nodes,omitempty"`
	// OnlyFromPods says why no probe was sent from a node's own network, if none could be.
	OnlyFromPods string `json:"onlyFromPods,omitempty"`
	// Coverage is what Covered returned when the report was saved.
	Coverage *Coverage `json:"coverage,omitempty"`
	// Repeats is set in a report that sums up those in so many numbered folders beside it.
	Repeats int `json:"repeats,omitempty"`
	// Repeat is the number of such a folder, in the report that it holds.
	Repeat int `json:"repeat,omitempty"`
	// Deadlines are those that follow from the profile.
	Deadlines []Deadline `json:"deadlines,omitempty"`
	// Environment is what was under test, and what it ran on.
	Environment map[string]string `json:"environment,omitempty"`
	// Digests are those of the images that the cluster ran, by name. Environment lists them too.
	Digests   map[string]string `json:"digests,omitempty"`
	Scenarios []Scenario        `json:"scenarios"`
	// Tables are the scenarios' observations, put together.
	Tables []ObservationTable `json:"tables,omitempty"`

	// ShardProblems say why the shards that were joined into this run do not add up to it.
	ShardProblems []string `json:"-"`
}

// Boot is how getting a working cluster went.
type Boot struct {
	Seconds float64 `json:"seconds"`
	Reused  bool    `json:"reused,omitempty"`
	Error   string  `json:"error,omitempty"`
}

// Seconds returns a duration as reports write it, to the millisecond.
func Seconds(d time.Duration) float64 { return math.Round(d.Seconds()*1e3) / 1e3 }

// Name tells the run from those of other profiles, versions and shards.
func (r *Run) Name() string {
	if shard := r.Shard(); !shard.IsZero() {
		return fmt.Sprintf("%s, shard %s", r.clusterName(), shard)
	}
	return r.clusterName()
}

func (r *Run) clusterName() string { return r.Profile + " " + r.Kubernetes }

// Scenario returns the scenario with an id, if the run has it.
func (r *Run) Scenario(id string) (Scenario, bool) {
	if i := slices.IndexFunc(r.Scenarios, func(s Scenario) bool { return s.ID == id }); i >= 0 {
		return r.Scenarios[i], true
	}
	return Scenario{}, false
}

// Lacks returns those of some ids that none of the run's scenarios has.
func (r *Run) Lacks(ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, found := r.Scenario(id)
		return found
	})
}

// Counts says how many scenarios got each verdict.
func (r *Run) Counts() string {
	counts := map[check.Verdict]int{}
	for _, scenario := range r.Scenarios {
		counts[scenario.Verdict]++
	}
	return fmt.Sprintf("%d passed, %d failed, %d inconclusive, %d skipped, %d known-deviation",
		counts[check.Pass], counts[check.Fail], counts[check.Inconclusive], counts[check.Skipped], counts[check.KnownDeviation])
}

// Gate returns pass, fail or inconclusive for the whole run. One in which every scenario was skipped does not pass,
// unless it is a shard that had none to play: the shards are judged again once they are joined.
func (r *Run) Gate() check.Verdict {
	verdict := check.Pass
	passed := r.idle()
	for _, scenario := range r.Scenarios {
		verdict = check.Worse(verdict, scenario.Verdict)
		passed = passed || scenario.Verdict == check.Pass || scenario.Verdict == check.KnownDeviation
	}
	if r.StartError != "" || r.Boot.Error != "" || len(r.Drift) > 0 || len(r.ShardProblems) > 0 || !passed {
		return check.Worse(verdict, check.Inconclusive)
	}
	return verdict
}

// Outcome is the verdict to show. A run that only reproduced known bugs, or a shard with nothing to play, gets through
// the gate, but is no pass.
func (r *Run) Outcome() check.Verdict {
	verdict := r.Gate()
	if verdict == check.Pass && r.idle() {
		return check.Skipped
	}
	if verdict == check.Pass && !slices.ContainsFunc(r.Scenarios, func(s Scenario) bool { return s.Verdict == check.Pass }) {
		return check.KnownDeviation
	}
	return verdict
}

const knownBugReproduced = "a known bug was reproduced"

// Result says in one line how the scenarios ended, where any failed, and what they covered.
func (r *Run) Result() string {
	line := r.Counts()
	if r.Outcome() == check.KnownDeviation {
		line = knownBugReproduced + "; " + line
	}
	var via []string
	for _, scenario := range r.Scenarios {
		if scenario.Verdict == check.Fail {
			via = append(via, scenario.FailedVia()...)
		}
	}
	if len(via) > 0 {
		line += "; failed through " + strings.Join(distinct(via), ", ")
	}
	return line + "; " + r.Covered().String()
}

// Problems says, a line each, why the run does not pass.
func (r *Run) Problems() (lines []string) {
	lines = append(lines, r.ShardProblems...)
	if r.StartError != "" {
		lines = append(lines, "the run did not start: "+FirstLine(r.StartError))
	}
	if warning := r.DriftWarning(); warning != "" {
		lines = append(lines, warning)
	}
	if r.Boot.Error != "" {
		lines = append(lines, "the cluster did not come up: "+FirstLine(r.Boot.Error))
	}
	blocking := slices.DeleteFunc(slices.Clone(r.Scenarios), func(s Scenario) bool { return !s.Verdict.Blocks() || s.Unplayed() })
	slices.SortStableFunc(blocking, func(a, b Scenario) int { return ByGravity(a.Verdict, b.Verdict) })
	for _, scenario := range blocking {
		lines = append(lines, fmt.Sprintf("%s [%s] %s", scenario.Brief(), scenario.ID, scenario.Headline()))
	}
	lines = append(lines, r.Unplayed()...)
	if len(lines) == 0 && r.Gate() != check.Pass {
		lines = append(lines, nothingPlayed)
	}
	return lines
}

const nothingPlayed = "no scenario was played"

// DriftWarning says why the run cannot stand for its profile, if its cluster had drifted.
func (r *Run) DriftWarning() string {
	if len(r.Drift) == 0 {
		return ""
	}
	return fmt.Sprintf("the kept cluster is no longer as %s booted it: %s. Judge it with --kubeconfig, or remove it with `netdrill clean`",
		r.Profile, strings.Join(r.Drift, "; "))
}

// ExitStatus returns the program's exit status for a run's verdict.
func ExitStatus(verdict check.Verdict) int {
	switch verdict {
	case check.Pass, check.KnownDeviation:
		return ExitPassed
	case check.Fail:
		return ExitFailed
	default:
		return ExitCouldNotRun
	}
}

// Save writes report.json and junit.xml into a folder.
func (r *Run) Save(f Folder) error {
	r.SchemaVersion = SchemaVersion
	r.Verdict = r.Outcome()
	r.Tables = r.Tabulate()
	if r.Setup != nil { // the first release did not record which nodes they probed
		r.Coverage = new(r.Covered())
	}
	asJSON, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return errors.Join(atomicfile.Write(f.File(File), append(asJSON, '\n')), Set{Runs: []*Run{r}}.SaveJUnit(f))
}
