package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
)

// Set is the runs that one report covers.
type Set struct {
	Runs []*Run
	// Problems are results that are missing or could not be read. Any one keeps the set from passing.
	Problems []string
	// Notes say how it was judged, if not as it was run.
	Notes []string
}

// Verdict is the gravest of the runs'.
func (s Set) Verdict() check.Verdict {
	verdict := check.Pass
	if len(s.Problems) > 0 || len(s.Runs) == 0 {
		verdict = check.Inconclusive
	}
	for _, run := range s.Runs {
		verdict = check.Worse(verdict, run.Gate())
	}
	return verdict
}

// Outcome is the verdict to show, as for a run.
func (s Set) Outcome() check.Verdict { return shown(s.Verdict(), s.outcomes()) }

func (s Set) outcomes() []check.Verdict {
	outcomes := make([]check.Verdict, len(s.Runs))
	for i, run := range s.Runs {
		outcomes[i] = run.Outcome()
	}
	return outcomes
}

// shown returns the verdict on several runs, unless that is a pass to which no run contributed one.
func shown(verdict check.Verdict, outcomes []check.Verdict) check.Verdict {
	if verdict == check.Pass && slices.Contains(outcomes, check.KnownDeviation) && !slices.Contains(outcomes, check.Pass) {
		return check.KnownDeviation
	}
	return verdict
}

// IDs returns the sorted ids of the scenarios that any run has.
func (s Set) IDs() (ids []string) {
	for _, run := range s.Runs {
		for _, scenario := range run.Scenarios {
			ids = append(ids, scenario.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Summary returns the verdict, why it is not a pass, and the table of scenarios by run.
func (s Set) Summary() Summary {
	summary := Summary{Remarks: slices.Concat(s.Notes, s.Problems), Rows: [][]string{{"Scenario"}}, Legend: BriefLegend}
	for _, run := range s.Runs {
		if run.Images == ExistingCluster { // of which no profile says what a run covers
			summary.Remarks = append(summary.Remarks, run.Name()+": "+run.Covered().String())
		}
		for _, problem := range run.Problems() {
			summary.Remarks = append(summary.Remarks, run.Name()+": "+problem)
		}
		summary.Rows[0] = append(summary.Rows[0], run.Name())
	}
	for _, id := range s.IDs() {
		row := []string{id}
		for _, run := range s.Runs {
			cell := ""
			if scenario, found := run.Scenario(id); found {
				cell = scenario.Brief()
			}
			row = append(row, cell)
		}
		summary.Rows = append(summary.Rows, row)
	}
	summary.Conclusion = Conclusion(s.Verdict(), s.outcomes())
	if len(s.Problems) > 0 {
		summary.Conclusion += ", and results are missing"
	}
	return summary
}

// Conclusion words the verdict on several runs, each of which has an outcome.
func Conclusion(verdict check.Verdict, outcomes []check.Verdict) string {
	counts := map[check.Verdict]int{}
	for _, outcome := range outcomes {
		counts[outcome]++
	}
	verdict = shown(verdict, outcomes)
	word := strings.ToUpper(string(verdict))
	if verdict == check.KnownDeviation {
		return fmt.Sprintf("%s: %s in %d of %d runs", word, knownBugReproduced, counts[verdict], len(outcomes))
	}
	line := fmt.Sprintf("%s: %d of %d runs passed", word, counts[check.Pass], len(outcomes))
	if known := counts[check.KnownDeviation]; known > 0 {
		line += fmt.Sprintf(", and %s in %d", knownBugReproduced, known)
	}
	return line
}

// Problems says, a line each, why the run does not pass.
func (r *Run) Problems() (lines []string) {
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
