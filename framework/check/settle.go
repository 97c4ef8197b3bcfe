package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// longestSilence is how long a client may go without probing before a relapse could have passed unseen.
const longestSilence = 2 * time.Second

// settles judges whether every probe from the deadline on was right, for long enough to mean something.
func (t trial) settles() Detail {
	mistakes := t.mistakes()
	firstHeld := lastMistake(mistakes) + 1
	if firstHeld > 0 && t.samples[firstHeld-1].Start.After(t.due) {
		return t.missed(mistakes)
	}
	held := t.samples[firstHeld:]
	if len(held) == 0 {
		return pending("has no right probe to show yet, of %d", len(t.samples))
	}
	if gap := held[0].Start.Sub(t.due); gap > t.edgeTolerance(firstHeld) && !t.brief {
		return doubtful("made no probe until %s after the deadline", seconds(gap))
	}

	converged, verdict := t.shares(held, earliest(held[0].Start, t.due))
	if verdict.Verdict != Pass {
		return verdict
	}
	if verdict := t.heldSince(converged, held); verdict.Verdict != Pass {
		return verdict
	}
	took := t.since(converged)
	return Detail{Verdict: Pass, Took: took, Measured: true, Text: "converged in " + seconds(took)}
}

// edgeTolerance is how long after the deadline the first right probe may start. Between it and a wrong one, the
// truth is unknown, so the two must be close.
func (t trial) edgeTolerance(firstHeld int) time.Duration {
	if firstHeld == 0 && len(t.earlier) > 0 {
		return longestSilence
	}
	return 2 * t.stream.Interval
}

// missed describes wrong probes after the deadline. They fail the claim, unless the client's own stalls or the
// machine's load explain all.
func (t trial) missed(mistakes []mistake) Detail {
	var late, wrong int
	var violations []Violation
	worst, starved := -1, -1
	for i, sample := range t.samples {
		if !sample.Start.After(t.due) {
			continue
		}
		if late++; !mistakes[i].made() {
			continue
		}
		switch wrong++; {
		case t.excused(sample):
		case t.starved(sample, mistakes[i].violation):
			starved = i
		default:
			worst, violations = i, append(violations, mistakes[i].violation)
		}
	}
	last, told := lastMistake(mistakes), worst
	if worst < 0 {
		told = starved
	}
	if told < 0 {
		return doubtful("was %s after %s, but the client's own trouble, or an overloaded machine, could explain that", mistakes[last].text, seconds(t.since(t.samples[last].Start)))
	}
	detail := Detail{
		Verdict: Fail, Violation: mistakes[told].violation,
		Text: fmt.Sprintf("still %s after %s, %d of %d probes", mistakes[told].text, seconds(t.since(t.samples[told].Start)), wrong, late),
	}
	if held := t.samples[last+1:]; len(held) >= SamplesToHold(t.rotation()) {
		detail.Took, detail.Measured = t.since(held[0].Start), true
	}
	if worst < 0 {
		return t.overload.excuse(detail, t.cause, t.samples[told].Start, !detail.Measured)
	}
	slices.Sort(violations)
	detail.Also = slices.DeleteFunc(slices.Compact(violations), func(v Violation) bool { return v == detail.Violation })
	return detail
}

// heldSince judges whether the stream was watched closely enough, and for long enough, after it converged.
func (t trial) heldSince(converged time.Time, held []history.Sample) Detail {
	held = held[slices.IndexFunc(held, func(s history.Sample) bool { return !s.Start.Before(converged) }):]
	for i := 1; i < len(held); i++ {
		if gap := held[i].Start.Sub(held[i-1].Start); gap > longestSilence+t.stream.Interval && !t.brief {
			return doubtful("made no probe for %s, from %s on", seconds(gap), seconds(t.since(held[i-1].Start)))
		}
	}
	last := held[len(held)-1].Start
	switch needed := t.needed(); {
	case t.until.Sub(last) > longestSilence+t.stream.Interval+t.stream.Timeout && !t.brief:
		return pending("stopped reporting after %s", seconds(t.since(last)))
	case len(held) < needed:
		return pending("has too few samples: %d right probes of the %d needed", len(held), needed)
	case last.Sub(converged) < t.hold:
		return pending("was right for only %s of the %s that the last state must hold", seconds(last.Sub(converged)), t.hold)
	default:
		return Detail{Verdict: Pass}
	}
}

// baseline is settles, except that a failure only means that the scenario cannot be judged.
func (t trial) baseline() Detail {
	detail := t.settles()
	if detail.Verdict == Fail {
		detail.Verdict = Inconclusive
	}
	detail.Took, detail.Measured = 0, false
	return detail
}

// staysStale judges whether the very check that passes healthy nodes finds this stream behind, to the claim's end.
func (t trial) staysStale() Detail {
	needed := SamplesToHold(t.rotation())
	if len(t.samples) < needed || !t.samples[len(t.samples)-needed].Start.After(t.due) {
		return pending("has too few samples after the deadline")
	}
	t.overload = overload{} // the fault is proven by other means, and explains more
	detail := t.settles()
	if detail.Verdict != Fail || detail.Measured {
		return doubtful("was not stale to the end, so the fault did not hold: it %s", detail.Text)
	}
	return Detail{Verdict: Pass, Text: "found stale: " + detail.Text}
}

func lastMistake(mistakes []mistake) int {
	for i, m := range slices.Backward(mistakes) {
		if m.made() {
			return i
		}
	}
	return -1
}

func earliest(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func doubtful(format string, args ...any) Detail {
	return Detail{Verdict: Inconclusive, Text: fmt.Sprintf(format, args...)}
}

func pending(format string, args ...any) Detail {
	detail := doubtful(format, args...)
	detail.Pending = true
	return detail
}
