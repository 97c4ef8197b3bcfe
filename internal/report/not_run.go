package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/netdrill/netdrill/framework/check"
)

// NotRunCause says why a run never came to a scenario.
type NotRunCause string

// The causes.
const (
	// NoCluster means that the cluster did not come up.
	NoCluster NotRunCause = "no-cluster"
	// EndedEarly means that the run ended, or gave up on its cluster, before the scenario's turn.
	EndedEarly NotRunCause = "ended-early"
)

// MarkNotRun makes the scenario inconclusive, as one that its run never came to.
func (s *Scenario) MarkNotRun(cause NotRunCause, why string) {
	s.Conclude(check.Inconclusive, "not run: "+why)
	s.NotRun = cause
}

// Unplayed reports whether its run never came to it.
func (s Scenario) Unplayed() bool { return s.NotRun != "" }

// Unplayed counts the scenarios that the run ended before, with a line for each reason, so that they do not bury the
// one that matters. A failed boot has a line of its own.
func (r *Run) Unplayed() []string {
	counts := map[string]int{}
	for _, scenario := range r.Scenarios {
		if scenario.NotRun == EndedEarly {
			counts[FirstLine(scenario.Reason)]++
		}
	}
	var lines []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		lines = append(lines, fmt.Sprintf("%d of %d scenarios %s", counts[reason], len(r.Scenarios), reason))
	}
	return lines
}
