package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
)

// Shard returns the part of its selection that the run was to play.
func (r *Run) Shard() Shard {
	if r.Setup == nil {
		return Shard{}
	}
	return r.Setup.Shard
}

// idle reports whether the run is a shard to which nothing fell that its cluster could play.
func (r *Run) idle() bool {
	playable := func(s Scenario) bool {
		return s.Verdict != check.Skipped || !slices.Contains(r.Setup.PredictedSkips, s.ID)
	}
	return !r.Shard().IsZero() && !slices.ContainsFunc(r.Scenarios, playable)
}

// JoinShards returns the runs with the shards of each profile and version made into one run, or into one for each
// repeat. Where the shards do not add up to their selection, the joined run has ShardProblems, and cannot pass.
func JoinShards(runs []*Run) []*Run {
	var joined []*Run
	splits := map[string][]*Run{}
	for _, run := range runs {
		if run.Shard().IsZero() {
			joined = append(joined, run)
		} else {
			splits[run.clusterName()] = append(splits[run.clusterName()], run)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(splits)) {
		joined = append(joined, joinSplit(splits[name])...)
	}
	return joined
}

// joinSplit returns a run for each repeat of some shards.
func joinSplit(shards []*Run) []*Run {
	slices.SortStableFunc(shards, func(a, b *Run) int {
		return cmp.Or(cmp.Compare(a.Shard().Count, b.Shard().Count), cmp.Compare(a.Shard().Index, b.Shard().Index))
	})
	problems := mismatches(shards)
	byRepeat := map[int][]*Run{}
	for _, shard := range shards {
		repeat := max(shard.Repeat, 1)
		byRepeat[repeat] = append(byRepeat[repeat], shard)
	}
	var joined []*Run
	for _, repeat := range slices.Sorted(maps.Keys(byRepeat)) {
		run := mergeShards(byRepeat[repeat])
		run.ShardProblems = slices.Clone(problems)
		for _, problem := range miscounts(byRepeat[repeat], shards[0].Shard().Count) {
			if repeat > 1 {
				problem = fmt.Sprintf("in repeat %d, %s", repeat, problem)
			}
			run.ShardProblems = append(run.ShardProblems, problem)
		}
		if lacking := run.Lacks(run.Setup.Selection); len(lacking) > 0 && len(run.ShardProblems) == 0 && run.StartError == "" {
			run.ShardProblems = []string{"no shard has " + strings.Join(lacking, ", ")}
		}
		joined = append(joined, run)
	}
	return joined
}

// mergeShards returns a run that is no shard.
func mergeShards(shards []*Run) *Run {
	var parts []*Run
	for _, shard := range shards {
		part := *shard
		if part.idle() {
			part.Environment = nil // it had no cluster, so all of that is assumed
		}
		parts = append(parts, &part)
	}
	merged := Merge(parts)
	merged.Setup = new(*merged.Setup)
	merged.Setup.Shard = Shard{}
	merged.Setup.Conflicts = nil // mismatches words them by shard
	return merged
}

// mismatches says, a line each, which shards are not of the same run as the first.
func mismatches(shards []*Run) []string {
	first := shards[0]
	var lines []string
	for _, shard := range shards[1:] {
		differences := shard.Setup.Differences(*first.Setup)
		if shard.Shard().Count != first.Shard().Count {
			differences = append(differences, "it is of a split into another number of shards")
		}
		if shard.Images != first.Images {
			differences = append(differences, fmt.Sprintf("its images are %s, not %s", shard.Images, first.Images))
		}
		if !slices.Equal(shard.Setup.Selection, first.Setup.Selection) {
			differences = append(differences, "it is of another selection of scenarios")
		}
		if len(differences) > 0 {
			lines = append(lines, fmt.Sprintf("shard %s does not match shard %s: %s", shard.Shard(), first.Shard(), strings.Join(differences, "; ")))
		}
	}
	return distinct(lines)
}

// miscounts says, a line each, which shards of a split into count are not there just once.
func miscounts(shards []*Run, count int) []string {
	reports := map[Shard]int{}
	for _, shard := range shards {
		reports[shard.Shard()]++
	}
	var lines []string
	for i := range count {
		shard := Shard{Index: i + 1, Count: count}
		switch found := reports[shard]; {
		case found == 0:
			lines = append(lines, fmt.Sprintf("shard %s is missing", shard))
		case found > 1:
			lines = append(lines, fmt.Sprintf("shard %s is there %d times: keep one report of it", shard, found))
		}
	}
	return lines
}
