package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
)

var gravestFirst = []check.Verdict{check.Fail, check.Inconclusive, check.KnownDeviation, check.Pass, check.Skipped}

// ByGravity orders verdicts with failures first.
func ByGravity(a, b check.Verdict) int {
	return cmp.Compare(slices.Index(gravestFirst, a), slices.Index(gravestFirst, b))
}

// Group puts together the runs of each profile and version, in the order of their names.
func Group(runs []*Run) (groups [][]*Run) {
	byName := map[string][]*Run{}
	for _, run := range runs {
		byName[run.Name()] = append(byName[run.Name()], run)
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		groups = append(groups, byName[name])
	}
	return groups
}

// Merge makes one run of the repeats, or the parts, of one profile and version. Of each scenario it keeps the worst,
// so that a pass never hides a failure.
func Merge(runs []*Run) *Run {
	if len(runs) == 1 {
		return runs[0]
	}
	merged := *runs[0]
	merged.Seconds = 0
	merged.Repeat = 0
	merged.Scenarios = []Scenario{}
	merged.Nodes = nil
	merged.Setup = mergeSetups(runs)
	merged.Environment = mergeValues(runs, func(run *Run) map[string]string { return run.Environment })
	merged.Digests = mergeValues(runs, func(run *Run) map[string]string { return run.Digests })
	var images []string
	tries := map[string][]Scenario{}
	for _, run := range runs {
		merged.Seconds += run.Seconds
		merged.Boot.Error = cmp.Or(merged.Boot.Error, run.Boot.Error)
		merged.StartError = cmp.Or(merged.StartError, run.StartError)
		merged.Drift = distinct(slices.Concat(merged.Drift, run.Drift))
		merged.ShardProblems = distinct(slices.Concat(merged.ShardProblems, run.ShardProblems))
		images = append(images, run.Images)
		merged.OnlyFromPods = cmp.Or(merged.OnlyFromPods, run.OnlyFromPods)
		for _, node := range run.Nodes {
			indexOrAppend(&merged.Nodes, node, func(other Node) bool { return other.Name == node.Name })
		}
		for _, scenario := range run.Scenarios {
			tries[scenario.ID] = append(tries[scenario.ID], scenario)
		}
	}
	merged.Images = alternatives(images)
	for _, id := range slices.Sorted(maps.Keys(tries)) {
		merged.Scenarios = append(merged.Scenarios, worst(tries[id]))
	}
	return &merged
}

func worst(tries []Scenario) Scenario {
	found := slices.MinFunc(tries, func(a, b Scenario) int {
		_, usedByA := a.nearest()
		_, usedByB := b.nearest()
		return cmp.Or(ByGravity(a.Verdict, b.Verdict), cmp.Compare(usedByB, usedByA))
	})
	if len(tries) > 1 {
		found.Tally = map[check.Verdict]int{}
		for _, try := range tries {
			found.Tally[try.Verdict]++
		}
	}
	return found
}

// mergeValues merges one map of each run. Where they differ, it names every value.
func mergeValues(runs []*Run, of func(*Run) map[string]string) map[string]string {
	values := map[string][]string{}
	for _, run := range runs {
		for name, value := range of(run) {
			values[name] = append(values[name], value)
		}
	}
	merged := map[string]string{}
	for name, all := range values {
		merged[name] = alternatives(all)
	}
	return merged
}

// alternatives words the values that several runs had, each once.
func alternatives(values []string) string {
	var different []string
	for _, value := range values {
		if value != "" && !slices.Contains(different, value) {
			different = append(different, value)
		}
	}
	return strings.Join(different, " or ")
}
