package check

import (
	"iter"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// Misses yields the probes that were wrong after a claim's deadline, each with the index of its stream.
func Misses(h *history.History, claim history.Claim) iter.Seq2[int, history.Sample] {
	return func(yield func(int, history.Sample) bool) {
		for index, t := range trials(h, claim) {
			for i, m := range t.mistakes() {
				if m.made() && t.samples[i].Start.After(t.due) && !yield(index, t.samples[i]) {
					return
				}
			}
		}
	}
}

// FirstMiss returns when, after its deadline, a claim about traffic first met a wrong probe.
func FirstMiss(h *history.History, claim history.Claim) (first time.Time, missed bool) {
	for _, sample := range Misses(h, claim) {
		if !missed || sample.End().Before(first) {
			first, missed = sample.End(), true
		}
	}
	return first, missed
}
