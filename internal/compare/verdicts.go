package compare

import (
	"maps"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
)

func (c *Comparison) verdicts(base, candidate *report.Run) {
	c.environments(base, candidate)
	shared := false
	for _, id := range (report.Set{Runs: []*report.Run{base, candidate}}).IDs() {
		before, inBase := base.Scenario(id)
		after, inCandidate := candidate.Scenario(id)
		shared = shared || judged(before) && judged(after)
		if before.Reason == report.NoCluster || after.Reason == report.NoCluster {
			continue
		}
		why := ""
		if after.Verdict != check.Pass && inCandidate {
			why = ": " + after.Headline()
		}
		switch verdict := weigh(before, after); {
		case before.Verdict != after.Verdict:
			c.changed++
			c.remark(verdict, "  %s: %s → %s%s", id, state(before, inBase), state(after, inCandidate), why)
		case after.Verdict.Blocks():
			c.remark(verdict, "  %s: %s, as in the base%s", id, state(after, inCandidate), why)
		}
	}
	for _, run := range []*report.Run{base, candidate} {
		if run.Boot.Error != "" {
			c.remark(check.Inconclusive, "  %s did not come up: %s", run.Name(), report.FirstLine(run.Boot.Error))
		}
	}
	if !shared {
		c.remark(check.Inconclusive, "  no scenario was judged on both sides")
	}
}

func judged(s report.Scenario) bool {
	return s.Verdict == check.Pass || s.Verdict == check.Fail || s.Verdict == check.KnownDeviation
}

// weigh returns what a scenario's two verdicts mean for the gate. A failure blocks whether or not it is new.
func weigh(before, after report.Scenario) check.Verdict {
	switch {
	case after.Verdict == check.Fail || after.Verdict == check.Inconclusive:
		return after.Verdict
	case judged(before) && !judged(after):
		return check.Inconclusive
	case before.Verdict == check.Pass && after.Verdict == check.KnownDeviation && !after.Intermittent:
		return check.Fail
	default:
		return check.Pass
	}
}

func state(s report.Scenario, present bool) string {
	switch {
	case !present:
		return "absent"
	case s.Verdict.Blocks():
		return s.Brief()
	default:
		return string(s.Verdict) + s.Frequency()
	}
}

// environments says what differs between the sides, but for images, whose digests tell a reader nothing.
func (c *Comparison) environments(base, candidate *report.Run) {
	for _, name := range slices.Sorted(maps.Keys(base.Environment)) {
		if after, known := candidate.Environment[name]; known && after != base.Environment[name] && !strings.HasPrefix(name, report.ImagePrefix) {
			c.remark(check.Pass, "  %s is %s, and was %s", name, after, base.Environment[name])
		}
	}
}
