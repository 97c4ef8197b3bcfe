package check

import (
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// paceSamples is how many answers it takes for their median to be worth comparing.
const paceSamples = 30

// keepsPace compares each stream's median time with that of the slowest control. Lost probes are for other claims to judge.
func keepsPace(h *history.History, claim history.Claim) []Detail {
	controls := claim
	controls.Streams = claim.Controls
	var pace time.Duration
	for _, control := range trials(h, controls) {
		median, answered := history.MedianTime(control.samples)
		if answered < paceSamples {
			return []Detail{control.about(pending("has too few answers to set the pace"))}
		}
		pace = max(pace, median)
	}
	if pace == 0 {
		return []Detail{{Subject: "the scenario", Verdict: Inconclusive, Text: "named no traffic to set the pace"}}
	}
	return eachStream(h, claim, func(t trial) Detail { return t.keepsPaceWith(pace) })
}

func (t trial) keepsPaceWith(pace time.Duration) Detail {
	median, answered := history.MedianTime(t.samples)
	if answered < paceSamples {
		return pending("has too few answers to show its pace")
	}
	text := fmt.Sprintf("took %s a probe, %.1f times as long as the slowest control", milliseconds(median), float64(median)/float64(pace))
	if median <= time.Duration(t.claim.Factor)*pace {
		return Detail{Verdict: Pass, Text: text}
	}
	failure := Detail{Verdict: Fail, Violation: TooSlow, Text: text, Wrong: history.Period{From: t.cause, Until: t.until}}
	// Load that touched fewer than half of the probes cannot have made the median.
	if t.overload.explains(TooSlow, t.cause, t.until, t.until.Sub(t.cause)/2) {
		return t.overload.excuse(failure, t.cause, t.until, true)
	}
	return failure
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
