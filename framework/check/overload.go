package check

import (
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// overload is what a saturated machine can explain of one claim's misses. Any part of the cluster may be waiting for
// a processor then, so a deadline's clock stops. That turns a failure into doubt, and never into a pass.
type overload struct {
	periods []history.Period
	// known are the violations that the profile expects of this claim. They need no other explanation.
	known []string
}

func overloadOf(h *history.History, deviations []history.Deviation) overload {
	o := overload{periods: h.Saturated}
	for _, deviation := range deviations {
		o.known = append(o.known, deviation.Violations...)
	}
	return o
}

// explains reports whether, between two times, the machine had a processor to spare for no longer than is allowed.
func (o overload) explains(violation Violation, from, until time.Time, allowed time.Duration) bool {
	saturated := o.between(from, until)
	return saturated > 0 && until.Sub(from)-saturated <= allowed && !slices.Contains(o.known, string(violation))
}

func (o overload) between(from, until time.Time) (saturated time.Duration) {
	for _, period := range o.periods {
		saturated += overlap(period, from, until)
	}
	return saturated
}

// excuse turns a failure that ended at some time into doubt. One that goes on may yet outlast the excuse.
func (o overload) excuse(failure Detail, from, until time.Time, goesOn bool) Detail {
	detail := doubtful("%s, but the machine had no processor to spare for %s of that time", failure.Text, seconds(o.between(from, until)))
	detail.Pending = goesOn
	return detail
}

// explainedByLoad reports whether the machine's load may be to blame for a wrong probe. It can delay a change or a reply, but
// cannot garble one.
func (t trial) explainedByLoad(m miss) bool {
	late := !m.inTransit && m.violation != GarbledReply && t.overload.explains(m.violation, t.cause, m.sample.Start, t.due.Sub(t.cause))
	return late || m.sample.Outcome == history.TimedOut && t.overload.explains(m.reported(), m.sample.Start, m.sample.End(), 0)
}

func overlap(period history.Period, from, until time.Time) time.Duration {
	if period.From.After(from) {
		from = period.From
	}
	return max(0, earliest(period.Until, until).Sub(from))
}
