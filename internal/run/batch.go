package run

import (
	"slices"
	"time"
)

// batch is one scenario, or those that watch the same outage, which begin and end together.
type batch []Scenario

// batchesOf keeps the scenarios' order. If they may share, those that can do so join the first of them.
func batchesOf(scenarios []Scenario, mayShare bool) []batch {
	var batches []batch
	for _, scenario := range scenarios {
		shared := slices.IndexFunc(batches, func(b batch) bool { return b[0].SharesNodeLoss })
		if mayShare && scenario.SharesNodeLoss && shared >= 0 {
			batches[shared] = append(batches[shared], scenario)
		} else {
			batches = append(batches, batch{scenario})
		}
	}
	return batches
}

// lane is a kind of scenario, by when a run plays it.
type lane int

const (
	aloneLane lane = iota
	gentleLane
	backgroundLane
)

var lanes = []lane{aloneLane, gentleLane, backgroundLane}

func (b batch) lane() lane {
	switch {
	case b[0].Disruptive, b[0].Heavy:
		return aloneLane
	case b[0].Background:
		return backgroundLane
	default:
		return gentleLane
	}
}

// expectedDuration is the longest scenario's, and a share of the others' for their pods, which start side by side.
func (b batch) expectedDuration() time.Duration {
	const othersShare = 0.3
	var sum, longest time.Duration
	for _, scenario := range b {
		sum += scenario.expectedDuration()
		longest = max(longest, scenario.expectedDuration())
	}
	return longest + time.Duration(othersShare*float64(sum-longest))
}
