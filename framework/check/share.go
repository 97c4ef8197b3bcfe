package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// shares judges whether every backend gets traffic in a run of right probes, and returns from when on they all did.
// A proxy that has missed a new backend sends nothing wrong, so only this can find it.
func (t trial) shares(held []history.Sample, converged time.Time) (time.Time, Detail) {
	verdict := Detail{Verdict: Pass}
	if t.anyBackend || t.expected.Uneven || t.keepsOneBackend() || len(t.expected.Backends) < 2 && t.rotation() < 2 {
		return converged, verdict
	}
	for _, backend := range t.expected.Backends {
		since, detail := t.share(held, backend.Pod)
		if since.After(converged) {
			converged = since
		}
		if Worse(verdict.Verdict, detail.Verdict) != verdict.Verdict {
			verdict = detail
		}
	}
	return converged, verdict
}

// share returns when one backend joined the rotation for good, or zero if it was in it all along.
func (t trial) share(held []history.Sample, pod model.Pod) (time.Time, Detail) {
	byPod := func(sample history.Sample) bool { return sample.Backend.UID == pod.UID }
	tooLong := samplesToFind(t.rotation(), accusationOdds)
	alone := t.rotationAt(held[0].End()) < 2
	unproven := !alone && !slices.ContainsFunc(t.earlier, byPod) && !slices.ContainsFunc(t.samples[:len(t.samples)-len(held)], byPod)

	var joined time.Time
	absent := 0
	answered := false
	for _, sample := range held {
		if !byPod(sample) {
			absent++
			if absent >= tooLong && sample.Start.After(t.due) {
				return joined, t.passedOver(held, pod)
			}
			continue
		}
		if absent >= tooLong || unproven {
			joined = sample.Start
		}
		absent = 0
		answered = true
		unproven = false
	}
	switch {
	case !answered || absent >= tooLong:
		return joined, pending("has not reached %s in %d probes", pod, absent)
	case joined.After(t.due):
		return joined, doubtful("first reached %s after %s, but with too few probes before to rule out chance", pod, seconds(t.since(joined)))
	default:
		return joined, Detail{Verdict: Pass}
	}
}

func (t trial) passedOver(held []history.Sample, pod model.Pod) Detail {
	longest := 0
	run := 0
	var wrong history.Period
	for i, sample := range held {
		run++
		if sample.Backend.UID == pod.UID {
			run = 0
		}
		if run > longest && sample.Start.After(t.due) {
			longest = run
			wrong = history.Period{From: held[i+1-run].Start, Until: sample.Start}
		}
	}
	goesOn := run == longest
	when := fmt.Sprintf("not reaching %s from %s to %s", pod, seconds(t.since(wrong.From)), seconds(t.since(wrong.Until)))
	if goesOn {
		when = fmt.Sprintf("still not reaching %s after %s", pod, seconds(t.since(wrong.Until)))
	}
	detail := Detail{Verdict: Fail, Violation: MissingBackend, Wrong: wrong, Text: fmt.Sprintf("%s, in %d probes in a row", when, longest)}
	if t.overload.explains(MissingBackend, t.cause, wrong.Until, t.due.Sub(t.cause)) {
		return t.overload.excuse(detail, t.cause, wrong.Until, goesOn)
	}
	return detail
}
