package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// excuses reports whether one of the excusing deviations names a violation.
func (t trial) excuses(violation Violation) bool {
	return slices.ContainsFunc(t.excusing, func(d history.Deviation) bool { return names(d, violation) })
}

// settlesExcusing judges a stream with the probes that some deviations name taken for right, for as long as those last.
func (t trial) settlesExcusing(excusing []history.Deviation) Detail {
	t.overload.known = nil
	wrong := append(t.misses(), t.shareMisses()...)
	if len(wrong) > 0 {
		t.excusing = excusing
	}
	// While some probes go astray, the rest say nothing of who gets a share.
	t.anyBackend = t.anyBackend || slices.ContainsFunc(wrong, func(m miss) bool { return !m.inTransit && t.excuses(m.violation) })
	detail := t.settles()
	length := t.endsInTime(wrong)
	if Worse(detail.Verdict, length.Verdict) != detail.Verdict {
		return length
	}
	return detail
}

// shareMisses returns the first and the last probe of a run that passed over a backend, as no one probe is wrong there.
func (t trial) shareMisses() []miss {
	t.overload = overload{}
	failure := t.converges()
	if failure.Violation != MissingBackend {
		return nil
	}
	passingOver := mistake{MissingBackend, "not reaching a backend"}
	return []miss{
		{mistake: passingOver, sample: history.Sample{Start: failure.Wrong.From}},
		{mistake: passingOver, sample: history.Sample{Start: failure.Wrong.Until}},
	}
}

// endsInTime judges whether the excused probes were wrong for no longer than their deviations last.
func (t trial) endsInTime(wrong []miss) Detail {
	var bounded []miss
	var limit time.Duration
	for _, m := range wrong {
		naming := slices.DeleteFunc(slices.Clone(t.excusing), func(d history.Deviation) bool { return !m.namedBy(d) })
		if len(naming) == 0 || slices.ContainsFunc(naming, func(d history.Deviation) bool { return d.Lasts == 0 }) {
			continue
		}
		bounded = append(bounded, m)
		for _, d := range naming {
			limit = max(limit, d.Lasts)
		}
	}
	if len(bounded) == 0 {
		return Detail{Verdict: Pass}
	}
	last := bounded[len(bounded)-1]
	from := bounded[0].sample.Start
	until := last.sample.Start
	right := t.after(until)
	ended := len(right) >= t.needed(right)
	failure := Detail{
		Verdict: Fail, Violation: last.reported(), Wrong: history.Period{From: from, Until: until},
		Text: fmt.Sprintf("%s for %s, and the known deviation lasts at most %s", last.text, seconds(until.Sub(from)), limit),
	}
	switch {
	case until.Sub(from) <= limit && ended:
		return Detail{Verdict: Pass}
	case until.Sub(from) <= limit:
		return pending("was not seen to recover within the %s that the known deviation lasts", limit)
	case t.overload.explains(failure.Violation, from, until, limit):
		return t.overload.excuse(failure, from, until, !ended)
	default:
		return failure
	}
}
