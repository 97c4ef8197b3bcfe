package check

import (
	"iter"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// miss is a probe that was wrong: after its deadline, or in transit, which is from the start of the cause until then.
type miss struct {
	mistake
	sample    history.Sample
	inTransit bool
}

// reported returns the violation as reports name it.
func (m miss) reported() Violation {
	if m.inTransit && (m.violation == Unanswered || m.violation == LeftCluster || m.violation == NotRefused) {
		return Interrupted
	}
	return m.violation
}

// namedBy takes a deviation that goes on past the deadline to have begun before it.
func (m miss) namedBy(d history.Deviation) bool {
	return names(d, m.violation) || names(d, m.reported())
}

// misses returns all of the trial's, in order.
func (t trial) misses() []miss { return append(t.transitMisses(), t.lateMisses(t.mistakes())...) }

func (t trial) lateMisses(mistakes []mistake) (late []miss) {
	for i, m := range mistakes {
		if m.made() && t.samples[i].Start.After(t.due) {
			late = append(late, miss{mistake: m, sample: t.samples[i]})
		}
	}
	return late
}

// Misses yields the probes that break a claim, each with the index of its stream.
func Misses(h *history.History, claim history.Claim) iter.Seq2[int, history.Sample] {
	return func(yield func(int, history.Sample) bool) {
		for index, t := range trials(h, claim) {
			for _, m := range t.misses() {
				if !yield(index, m.sample) {
					return
				}
			}
		}
	}
}

// FirstMiss returns when a claim about traffic first met a probe that breaks it.
func FirstMiss(h *history.History, claim history.Claim) (first time.Time, missed bool) {
	for _, sample := range Misses(h, claim) {
		if !missed || sample.End().Before(first) {
			first = sample.End()
			missed = true
		}
	}
	return first, missed
}
