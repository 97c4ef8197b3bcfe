package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// longestSilence is how long a client may go without probing before a relapse could have passed unseen.
const longestSilence = 2 * time.Second

// settling judges each of a claim's streams, first alone and then beside its peers.
func settling(h *history.History, claim history.Claim, excusing []history.Deviation) []Detail {
	var all []trial
	var alone []Detail
	for _, t := range trials(h, claim) {
		all = append(all, t)
		if len(excusing) > 0 {
			alone = append(alone, t.settlesExcusing(forStream(excusing, t.stream)))
		} else {
			alone = append(alone, t.settles())
		}
	}
	details := make([]Detail, len(all))
	for i, t := range all {
		detail := alone[i]
		if claim.Kind == history.Baseline {
			detail = asBaseline(detail)
		}
		if detail.Verdict == Inconclusive {
			t.excusing = forStream(excusing, t.stream)
			detail = t.comparedWithPeers(detail, all, alone)
		}
		details[i] = t.about(detail)
	}
	placeLookups(h, claim, details)
	return details
}

// settles judges whether the stream lost nothing on its way to the state that is claimed, and got there in time.
func (t trial) settles() Detail {
	after := t.converges()
	during := t.survivesTransit()
	if after.Verdict != Fail && during.Verdict == Fail || after.Verdict == Pass && during.Verdict != Pass {
		return during
	}
	return after
}

// converges judges whether every probe from the deadline on was right, for long enough to mean something.
func (t trial) converges() Detail {
	mistakes := t.mistakes()
	firstHeld := lastMistake(mistakes) + 1
	if firstHeld > 0 && t.samples[firstHeld-1].Start.After(t.due) {
		return t.missed(mistakes)
	}
	held := t.samples[firstHeld:]
	if len(held) == 0 {
		return pending("has no right probe to show yet, of %d", len(t.samples))
	}
	if gap := held[0].Start.Sub(t.due); gap > t.edgeTolerance(firstHeld) && !t.provisional {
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
	// Where every probe was right, and the claim allows no time, there is no edge to place.
	if firstHeld == 0 && (len(t.earlier) > 0 || t.due.Equal(t.cause)) {
		return max(longestSilence, 2*t.stream.Interval)
	}
	return 2 * t.stream.Interval
}

// missed describes wrong probes after the deadline. They fail the claim, unless the client's own stalls or the
// machine's load explain all.
func (t trial) missed(mistakes []mistake) Detail {
	wrong := t.lateMisses(mistakes)
	last := wrong[len(wrong)-1]
	notStalled := slices.DeleteFunc(slices.Clone(wrong), t.stalled)
	if len(notStalled) == 0 {
		return doubtful("was %s after %s, but %s", last.text, seconds(t.since(last.sample.Start)), clientOrLoad)
	}
	proven := slices.DeleteFunc(slices.Clone(notStalled), t.explainedByLoad)
	if len(proven) > 0 {
		notStalled = proven
	}
	worst := notStalled[len(notStalled)-1]
	detail := Detail{Verdict: Fail, Violation: worst.violation, Wrong: t.unbroken(mistakes, worst.sample.Start)}
	if held := t.samples[lastMistake(mistakes)+1:]; len(held) >= t.toHold(held) {
		detail.Took = t.since(held[0].Start)
		detail.Measured = true
	}
	detail.Text = fmt.Sprintf("%s, %d of %d probes", t.describe(wrong, worst, detail), len(wrong), len(t.after(t.due)))
	if len(proven) == 0 {
		return t.overload.excuse(detail, t.cause, worst.sample.Start, !detail.Measured)
	}
	return detail
}

const clientOrLoad = "the client's own trouble, or an overloaded machine, could explain that"

// describe says what went wrong and when. Only a client that had not recovered is "still" wrong.
func (t trial) describe(wrong []miss, worst miss, failure Detail) string {
	from := t.since(earliest(wrong[0].sample.Start, failure.Wrong.From))
	until := t.since(wrong[len(wrong)-1].sample.Start)
	switch {
	case !failure.Measured:
		return fmt.Sprintf("still %s after %s", worst.text, seconds(t.since(worst.sample.Start)))
	case from == until:
		return fmt.Sprintf("%s at %s and then right", worst.text, seconds(from))
	default:
		return fmt.Sprintf("%s from %s to %s and then right", worst.text, seconds(from), seconds(until))
	}
}

// unbroken returns the time up to a wrong probe in which the stream was never right for long enough to have converged.
func (t trial) unbroken(mistakes []mistake, until time.Time) history.Period {
	period := history.Period{From: until, Until: until}
	last, _ := slices.BinarySearchFunc(t.samples, until, startsAt)
	right := 0
	for i := last; i >= 0 && right < SamplesToHold(t.rotation()); i-- {
		right++
		if mistakes[i].made() {
			period.From = t.samples[i].Start
			right = 0
		}
	}
	return period
}

// heldSince judges whether the stream was watched closely enough, and for long enough, after it converged.
func (t trial) heldSince(converged time.Time, held []history.Sample) Detail {
	held = held[slices.IndexFunc(held, func(s history.Sample) bool { return !s.Start.Before(converged) }):]
	for i := 1; i < len(held); i++ {
		if gap := held[i].Start.Sub(held[i-1].Start); gap > longestSilence+t.stream.Interval && !t.provisional {
			return doubtful("made no probe for %s, from %s on", seconds(gap), seconds(t.since(held[i-1].Start)))
		}
	}
	last := held[len(held)-1].Start
	switch needed := t.needed(held); {
	case t.until.Sub(last) > longestSilence+t.stream.Interval+t.stream.Timeout && !t.provisional:
		return pending("stopped reporting after %s", seconds(t.since(last)))
	case len(held) < needed:
		return pending("has too few samples: %d right probes of the %d needed", len(held), needed)
	case last.Sub(converged) < t.hold:
		return pending("was right for only %s of the %s that the last state must hold", seconds(last.Sub(converged)), t.hold)
	default:
		return Detail{Verdict: Pass}
	}
}

// asBaseline makes of a failure what it means before anything has been changed: the scenario cannot be judged.
func asBaseline(detail Detail) Detail {
	if detail.Verdict == Fail {
		detail.Verdict = Inconclusive
	}
	detail.Took = 0
	detail.Measured = false
	return detail
}

// staysStale judges whether the very check that passes healthy nodes finds this stream behind, to the claim's end.
func (t trial) staysStale() Detail {
	if late := t.after(t.due); len(late) < t.toHold(late) {
		return pending("has too few samples after the deadline")
	}
	t.overload = overload{} // the fault is proven by other means, and explains more
	detail := t.converges()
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

func latest(a, b time.Time) time.Time {
	if b.After(a) {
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
