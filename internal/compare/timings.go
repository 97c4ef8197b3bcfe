package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/netdrill/netdrill/framework/check"
)

const (
	// falseAlarms bounds the chance that noise alone shows as any slowdown, if it is roughly normal. Half goes to the
	// few groups, and half to the many single measurements.
	falseAlarms = 0.01
	// leastShare of the base's deadline is the least change that counts, however steady the runs: two clusters differ
	// by more than one cluster's repeats show.
	leastShare = 0.05
)

// series is one measurement in every run of both sides.
type series struct {
	name            string
	deadline        float64
	base, candidate []float64
}

// timings judges the measurements that share a deadline together, which finds a small change to all of them, and each
// alone, which finds a large change to one.
func (c *Comparison) timings(base, candidate side, pairs int) {
	groups := collect(base, candidate)
	singles, repeated := 0, false
	for _, group := range groups {
		singles += len(group)
		repeated = repeated || slices.ContainsFunc(group, series.repeated)
	}
	odds := falseAlarms / 2 / float64(pairs)
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		group := groups[name]
		c.judge(fmt.Sprintf("%s, all %d", name, len(group)), together(group), odds/float64(len(groups)), true)
		for _, s := range group {
			if len(group) > 1 && s.repeated() {
				c.judge("  "+s.name, alone(s, group), odds/float64(singles), false)
			}
		}
	}
	if singles > 0 && !repeated {
		c.remark(check.Pass, "  with one run on each side, no single measurement can be told from noise: use `netdrill run --repeat 3` or more")
	}
}

func (c *Comparison) judge(name string, e estimate, odds float64, always bool) {
	change, noise := e.candidate-e.base, max(e.margin(odds), leastShare*e.deadline)
	row := []string{name, fmt.Sprintf("%.2fs", e.base), fmt.Sprintf("%.2fs", e.candidate), fmt.Sprintf("%+.2fs", change), fmt.Sprintf("%.2fs", noise), ""}
	switch {
	case change > noise:
		row[5], c.Verdict = "SLOWER", check.Fail
		c.slower++
	case change < -noise:
		row[5] = "faster"
	case noise > e.deadline:
		row[4] = "too few samples"
	}
	if always || row[5] != "" {
		c.rows = append(c.rows, row)
	}
}

// collect returns the measurements that met their deadlines on both sides, by the name of the base's deadline.
func collect(base, candidate side) map[string][]series {
	before, after := base.measured(), candidate.measured()
	groups := map[string][]series{}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if b, a := before[name], after[name]; len(a.seconds) > 0 {
			groups[b.group] = append(groups[b.group], series{name, b.deadline, b.seconds, a.seconds})
		}
	}
	return groups
}

type measured struct {
	group    string
	deadline float64
	seconds  []float64
}

func (s side) measured() map[string]measured {
	all := map[string]measured{}
	for _, run := range s {
		for _, scenario := range run.Scenarios {
			for _, m := range scenario.Measurements {
				if _, timed := m.Used(); timed && m.Verdict == check.Pass {
					name := scenario.ID + ": " + m.Name
					// The first reports did not name their deadlines.
					group := fmt.Sprintf("%s (%gs)", cmp.Or(m.Deadline, "deadline"), *m.DeadlineSeconds)
					all[name] = measured{group, *m.DeadlineSeconds, append(all[name].seconds, *m.Seconds)}
				}
			}
		}
	}
	return all
}
