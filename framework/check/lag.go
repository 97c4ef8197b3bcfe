package check

import (
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// ordinaryLag is the most that a busy but working machine delays a probe. More is a stall.
const ordinaryLag = 100 * time.Millisecond

// excused reports whether the client or its machine, and not the cluster, may be to blame for a wrong probe after the deadline.
func (t trial) excused(miss history.Sample) bool {
	switch {
	case miss.Outcome == history.NotSent:
		return true
	case miss.Outcome == history.TimedOut && t.stalledBetween(miss.Start, miss.End()) >= t.stream.Timeout/2:
		return true
	case miss.Outcome == history.TimedOut && t.crawling(miss):
		return true
	default:
		// While the client could not run, the proxy on the same machine may not have either.
		return t.stalledBetween(t.cause, earliest(miss.Start, t.due)) >= miss.Start.Sub(t.due)
	}
}

// crawling reports whether probes around a time-out were answered, but only just. The machine was then too busy for
// the time-out to show that anything was lost.
func (t trial) crawling(miss history.Sample) bool {
	first, _ := slices.BinarySearchFunc(t.samples, miss.Start.Add(-t.stream.Timeout), startsAt)
	for _, near := range t.samples[first:] {
		if near.Start.After(miss.End()) {
			break
		}
		if (near.Outcome == history.Answered || near.Outcome == history.Resolved) && near.Took >= t.stream.Timeout/2 {
			return true
		}
	}
	return false
}

func (t trial) stalledBetween(from, to time.Time) time.Duration {
	var stalled time.Duration
	for _, stall := range t.stalls {
		stalled += overlap(history.Period{From: stall.Start.Add(-stall.Lag), Until: stall.Start}, from, to)
	}
	return stalled
}

// stalls returns the samples that started after a stall.
func stalls(stream history.Stream) []history.Sample {
	var found []history.Sample
	for _, sample := range stream.Samples {
		if sample.Lag > ordinaryLag {
			found = append(found, sample)
		}
	}
	return found
}
