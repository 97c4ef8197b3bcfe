package compare

import (
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
)

func (c *Comparison) verdicts(base, candidate side) {
	before := report.Merge(base)
	after := report.Merge(candidate)
	c.environments(before, after)
	compared := 0
	for _, id := range report.IDs(before, after) {
		c.scenarios++
		if base.count(id, judged) > 0 && candidate.count(id, judged) > 0 {
			compared++
		}
		c.scenario(id, before, after, base, candidate)
	}
	c.compared += compared
	c.Verdict = check.Worse(c.Verdict, after.Gate())
	for _, run := range []*report.Run{before, after} {
		// What no scenario's verdict shows, such as a cluster that did not come up.
		own := *run
		own.Scenarios = []report.Scenario{{Verdict: check.Pass}}
		for _, problem := range own.Problems() {
			c.remark(check.Inconclusive, "  %s: %s", run.Name(), problem)
		}
	}
	if compared == 0 {
		c.remark(check.Inconclusive, "  no scenario was judged on both sides")
	}
}

// scenario remarks on one scenario, given each side both merged and as its runs.
func (c *Comparison) scenario(id string, mergedBase, mergedCandidate *report.Run, base, candidate side) {
	before, inBase := mergedBase.Scenario(id)
	after, inCandidate := mergedCandidate.Scenario(id)
	if after.NotRun == report.NoCluster || before.NotRun == report.NoCluster && !blocking(after) {
		return // one remark on the cluster stands for them all
	}
	verdict, why := gateVerdict(id, after, base, candidate)
	if after.Verdict != check.Pass && inCandidate {
		why += ": " + after.Headline()
	}
	switch {
	case before.Verdict != after.Verdict || verdict.Blocks() && !blocking(after):
		c.changed++
		c.remark(verdict, "  %s: %s → %s%s", id, state(before, inBase), state(after, inCandidate), why)
	case blocking(after):
		c.remark(verdict, "  %s: %s, as in the base%s", id, state(after, inCandidate), why)
	}
	if names := lost(id, base, candidate); len(names) > 0 && !verdict.Blocks() {
		c.remark(check.Inconclusive, "  %s: the candidate has no time for what the base measured: %s", id, strings.Join(names, "; "))
	}
}

func judged(s report.Scenario) bool {
	return s.Verdict == check.Pass || s.Verdict == check.Fail || s.Verdict == check.KnownDeviation
}

func passed(s report.Scenario) bool { return s.Verdict == check.Pass }

func inconclusive(s report.Scenario) bool { return s.Verdict == check.Inconclusive }

// blocking is false of a scenario that is absent, whose verdict is empty.
func blocking(s report.Scenario) bool { return s.Verdict == check.Fail || inconclusive(s) }

// count returns in how many runs a scenario meets a condition.
func (s side) count(id string, meets func(report.Scenario) bool) (runs int) {
	for _, run := range s {
		if scenario, found := run.Scenario(id); found && meets(scenario) {
			runs++
		}
	}
	return runs
}

// gateVerdict returns what a scenario means for the gate, given the candidate's worst try, and any doubt that the verdicts
// do not make plain. A failure blocks whether or not it is new.
func gateVerdict(id string, worst report.Scenario, base, candidate side) (verdict check.Verdict, doubt string) {
	before := tally{base.count(id, judged), base.count(id, passed)}
	after := tally{candidate.count(id, judged), candidate.count(id, passed)}
	switch {
	case blocking(worst):
		return worst.Verdict, ""
	case before.judged > 0 && after.judged == 0:
		return check.Inconclusive, ""
	case before.judged == 0 && base.count(id, inconclusive) > 0:
		return check.Inconclusive, ", with nothing to compare it with"
	case worst.Verdict != check.KnownDeviation || before.judged == 0:
		return check.Pass, ""
	case oddsOfSoFewPasses(before, after) < falseAlarms:
		return check.Fail, ""
	case before.passed < before.judged:
		return check.Pass, ""
	case worst.Intermittent:
		return check.Inconclusive, ", which is intermittent, so only more repeats can tell whether it is new"
	default:
		return check.Fail, ""
	}
}

// tally is in how many of a side's runs a scenario was judged, and in how many of those it passed.
type tally struct{ judged, passed int }

// oddsOfSoFewPasses returns the chance that luck gives the candidate no more of all the passes than it has, by
// Fisher's exact test.
func oddsOfSoFewPasses(base, candidate tally) (odds float64) {
	logWays := func(of, chosen int) float64 { return combin.LogGeneralizedBinomial(float64(of), float64(chosen)) }
	passes := base.passed + candidate.passed
	for own := max(0, passes-base.judged); own <= candidate.passed; own++ {
		odds += math.Exp(logWays(candidate.judged, own) + logWays(base.judged, passes-own) - logWays(base.judged+candidate.judged, passes))
	}
	return odds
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
	before := base.EnvironmentWithoutDigests()
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if after, known := candidate.Environment[name]; known && after != before[name] {
			c.remark(check.Pass, "  %s is %s, and was %s", name, after, before[name])
		}
	}
}
