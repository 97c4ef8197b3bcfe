package compare

import (
	"fmt"
	"maps"
	"slices"

	"github.com/netdrill/netdrill/framework/check"
)

const (
	// falseAlarms bounds the chance that noise alone shows as any slowdown, if it is roughly normal. Half goes to the
	// few groups, and half to the many single measurements.
	falseAlarms = 0.01
	// misses bounds the chance that a measurement passes though it has slowed by largeShare.
	misses = 0.05
)

// Changes, as shares of the base's deadline.
const (
	// leastShare is the least that counts, however steady the runs: two clusters differ by more than one cluster's
	// repeats show.
	leastShare = 0.05
	// candidateShare is the most that the candidate's own spread may excuse. Some must be: a proxy either syncs at once
	// or waits out its period, so a few runs of the base can all be quick by luck.
	candidateShare = 0.25
	// largeShare counts even without repeats, as a deadline allows that wait twice over. A pass must rule it out.
	largeShare = 0.5
)

func (e estimate) change() float64 { return e.candidate - e.base }

// threshold returns the largest change that does not count. The base alone sets its upper bound, so that a slowdown
// cannot hide in the noise that it makes.
func (e estimate) threshold(odds float64) float64 {
	most := largeShare * e.deadline
	if e.ofBase.known() {
		most = max(e.ofBase.margin(odds), candidateShare*e.deadline)
	}
	return max(min(e.ofBoth.margin(odds), most), leastShare*e.deadline)
}

func (e estimate) rulesOutLargeChange() bool {
	return e.ofBase.known() && e.change()+e.ofBoth.margin(misses) <= largeShare*e.deadline
}

// finding is what a row of the table says of a change.
type finding string

const (
	unchanged finding = ""
	faster    finding = "faster"
	slower    finding = "SLOWER"
	unclear   finding = "cannot tell"
)

// judge returns the finding, and the row of the table that shows it.
func (e estimate) judge(name string, odds float64) (finding, []string) {
	threshold := e.threshold(odds)
	found := unchanged
	switch {
	case e.change() > threshold:
		found = slower
	case !e.rulesOutLargeChange():
		found = unclear
	case e.change() < -threshold:
		found = faster
	}
	return found, []string{
		name, fmt.Sprintf("%.2fs", e.base), fmt.Sprintf("%.2fs", e.candidate), fmt.Sprintf("%+.2fs", e.change()),
		fmt.Sprintf("%.2fs", threshold), string(found),
	}
}

// timings judges the measurements that share a deadline together, which finds a small change to all of them, and each
// alone, which finds a large change to one.
func (c *Comparison) timings(base, candidate side, pairs int) {
	groups := collect(base, candidate)
	singles := 0
	for _, group := range groups {
		singles += len(group)
	}
	if singles == 0 {
		c.remark(check.Inconclusive, "  no time was measured on both sides")
		return
	}
	c.measurements += singles

	odds := falseAlarms / 2 / float64(pairs)
	found := map[finding]int{}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		group := groups[name]
		whole := together(group)
		result, row := whole.judge(fmt.Sprintf("%s, all %d", name, len(group)), odds/float64(len(groups)))
		found[result]++
		c.rows = append(c.rows, row)
		if len(group) == 1 {
			continue
		}
		for _, s := range group {
			result, row := alone(s, group).judge("  "+s.name, odds/float64(singles))
			found[result]++
			// Without repeats every one is unclear, which the group's row has said.
			if result != unchanged && (result != unclear || whole.ofBase.known()) {
				c.rows = append(c.rows, row)
			}
		}
	}
	c.slower += found[slower]
	if found[slower] > 0 {
		c.Verdict = check.Fail
	}
	if found[unclear] > 0 {
		c.remark(check.Inconclusive, "  too few samples to rule out a slowdown by half a deadline: run both sides with more repeats, such as `--repeat %d`",
			max(5, 2*min(len(base), len(candidate))))
	}
}
