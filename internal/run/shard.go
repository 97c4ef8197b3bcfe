package run

import (
	"cmp"
	"slices"
	"time"

	"github.com/netdrill/netdrill/internal/report"
)

// share returns the scenarios of the plan's selection that fall to its shard. Those that will be skipped cost nothing,
// and go to the first shard.
func (p plan) share() []Scenario {
	if p.Shard.IsZero() {
		return p.scenarios
	}
	indexByID := deal(p.playable(), p.Shard.Count)
	return slices.DeleteFunc(slices.Clone(p.scenarios), func(s Scenario) bool {
		return report.Shard{Index: cmp.Or(indexByID[s.ID], 1), Count: p.Shard.Count} != p.Shard
	})
}

// deal gives each batch, longest first, to the shard with the least to do, and returns the shards' indexes by scenario.
// Every machine must deal alike, whatever it has room for. So it keeps together the scenarios that could share an
// outage, and evens out each lane on its own.
func deal(scenarios []Scenario, count int) map[string]int {
	type load struct {
		index int
		// ofKind is the time of the scenarios in the lane that is being dealt.
		ofKind time.Duration
		total  time.Duration
	}
	loads := make([]*load, count)
	for i := range loads {
		loads[i] = &load{index: i + 1}
	}
	byID := slices.SortedFunc(slices.Values(scenarios), func(a, b Scenario) int { return cmp.Compare(a.ID, b.ID) })
	longestFirst := slices.SortedStableFunc(slices.Values(batchesOf(byID, true)), func(a, b batch) int {
		return cmp.Compare(b.expectedDuration(), a.expectedDuration())
	})
	indexByID := map[string]int{}
	for _, kind := range lanes {
		for _, shard := range loads {
			shard.ofKind = 0
		}
		for _, dealt := range longestFirst {
			if dealt.lane() != kind {
				continue
			}
			lightest := slices.MinFunc(loads, func(a, b *load) int {
				return cmp.Or(cmp.Compare(a.ofKind, b.ofKind), cmp.Compare(a.total, b.total))
			})
			lightest.ofKind += dealt.expectedDuration()
			lightest.total += dealt.expectedDuration()
			for _, scenario := range dealt {
				indexByID[scenario.ID] = lightest.index
			}
		}
	}
	return indexByID
}
