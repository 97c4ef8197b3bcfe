package compare

import (
	"fmt"
	"maps"
	"slices"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
)

// series is one measurement in every run of both sides.
type series struct {
	name            string
	deadline        float64
	base, candidate []float64
}

// collect returns the measurements that met their deadlines on both sides, by the name of the base's deadline.
func collect(base, candidate side) map[string][]series {
	groups := map[string][]series{}
	for _, id := range report.IDs(base...) {
		before := base.measured(id)
		after := candidate.measured(id)
		for _, name := range slices.Sorted(maps.Keys(before)) {
			if len(after[name].seconds) == 0 {
				continue
			}
			group := before[name].group
			groups[group] = append(groups[group], series{
				name:      id + ": " + name,
				deadline:  before[name].deadline,
				base:      before[name].seconds,
				candidate: after[name].seconds,
			})
		}
	}
	return groups
}

// lost returns the measurements of a scenario that met their deadlines each time in the base, and never in the candidate.
func lost(id string, base, candidate side) (names []string) {
	after := candidate.measured(id)
	for name, before := range base.measured(id) {
		if len(before.seconds) >= base.count(id, judged) && len(after[name].seconds) == 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// measured is one measurement in every run of one side.
type measured struct {
	group    string
	deadline float64
	seconds  []float64
}

// measured returns, by name, the times within their deadlines that a scenario took.
func (s side) measured(id string) map[string]measured {
	all := map[string]measured{}
	for _, run := range s {
		scenario, _ := run.Scenario(id) // an absent scenario has no measurements
		uses := map[string]int{}
		for _, m := range scenario.Measurements {
			name := m.Name
			uses[m.Name]++
			if uses[m.Name] > 1 { // another step of the same run, and no repeat
				name = fmt.Sprintf("%s (%d)", m.Name, uses[m.Name])
			}
			if _, timed := m.Used(); timed && m.Verdict == check.Pass {
				group := fmt.Sprintf("%s (%gs)", m.Deadline, *m.DeadlineSeconds)
				all[name] = measured{group, *m.DeadlineSeconds, append(all[name].seconds, *m.Seconds)}
			}
		}
	}
	return all
}
