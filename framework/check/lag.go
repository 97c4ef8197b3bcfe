package check

import (
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// ordinaryLag is the most that a busy but working machine delays a probe. More is a stall.
const ordinaryLag = 100 * time.Millisecond

// stalled reports whether the client or its machine, and not the cluster, may be to blame for a wrong probe.
func (t trial) stalled(m miss) bool {
	probe := m.sample
	switch {
	case probe.Outcome == history.NotSent:
		return true
	case probe.Outcome == history.TimedOut && t.stalledBetween(probe.Start, probe.End()) >= t.stream.Timeout/2:
		return true
	case probe.Outcome == history.TimedOut && t.amongSlowAnswers(probe):
		return true
	case m.inTransit:
		return false
	default:
		// While the client could not run, the proxy on the same machine may not have either.
		return t.stalledBetween(t.cause, t.due) >= probe.Start.Sub(t.due)
	}
}

// amongSlowAnswers reports whether probes around a time-out were answered, but only just. The machine was then too busy for
// the time-out to show that anything was lost.
func (t trial) amongSlowAnswers(miss history.Sample) bool {
	first, _ := slices.BinarySearchFunc(t.stream.Samples, miss.Start.Add(-t.stream.Timeout), startsAt)
	for _, near := range t.stream.Samples[first:] {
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
