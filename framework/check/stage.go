package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/netdrill/netdrill/framework/history"
)

// stage judges when something was seen in the API.
func stage(claim history.Claim, load overload) Detail {
	detail := timeliness(claim)
	seen := cmp.Or(claim.Reached, claim.Made)
	from := claim.Cause.At
	until := seen
	allowed := claim.Deadline.Limit
	if claim.Kind == history.HappensAfter {
		// A stage may only seem early, because load made its cause be seen late.
		from = seen.Add(-claim.Deadline.Limit)
		until = claim.Cause.At
		allowed = 0
	}
	if detail.Verdict == Fail && load.explains(detail.Violation, from, until, allowed) {
		doubt := load.excuse(detail, from, until, claim.Reached.IsZero())
		doubt.Took = detail.Took
		doubt.Measured = detail.Measured
		detail = doubt
	}
	detail.Subject = "the cluster"
	return detail
}

func timeliness(claim history.Claim) Detail {
	limit := claim.Deadline.Limit
	took := claim.Reached.Sub(claim.Cause.At)
	detail := Detail{Verdict: Pass, Took: took, Measured: true, Text: "showed it after " + seconds(took)}
	switch waited := claim.Made.Sub(claim.Cause.At); {
	case claim.Kind == history.NeverHappens && claim.Reached.IsZero():
		detail = Detail{Verdict: Pass, Text: "did not show it in " + seconds(waited)}
	case claim.Kind == history.NeverHappens:
		detail.Verdict = Fail
		detail.Violation = TooEarly
	case claim.Reached.IsZero() && (claim.Kind == history.HappensAfter || waited <= limit):
		detail = pending("had not shown it after %s", seconds(waited))
	case claim.Reached.IsZero():
		detail = Detail{Verdict: Fail, Violation: TooLate, Text: "had still not shown it after " + seconds(waited)}
	case claim.Kind == history.HappensWithin && took > limit:
		detail.Verdict = Fail
		detail.Violation = TooLate
	case claim.Kind == history.HappensAfter && took < limit-watchDelay:
		detail.Verdict = Fail
		detail.Violation = TooEarly
	}
	return detail
}

func fact(claim history.Claim) Detail {
	if claim.Seen != claim.Wanted {
		return Detail{Subject: "it", Verdict: Fail, Violation: WrongState, Text: fmt.Sprintf("was %q, not %q", claim.Seen, claim.Wanted)}
	}
	return Detail{Subject: "it", Verdict: Pass, Text: fmt.Sprintf("was %q", claim.Seen)}
}

// sliceNotes says when each Service's EndpointSlices caught up, which tells a slow controller from a slow proxy.
func sliceNotes(h *history.History, claim history.Claim) (notes, stale []string) {
	before := h.ViewAt(claim.Cause.At).Pods()
	for _, service := range claim.State.Services {
		if len(service.Selector) == 0 || !slices.ContainsFunc(claim.Streams, func(i int) bool { return h.Streams[i].Target.Service == service.Key() }) {
			continue
		}
		wanted := service.ReadyEndpoints(claim.State.Pods)
		right := func(view history.View) bool {
			listed := view.Endpoints(service.Key())
			for _, pod := range slices.Concat(wanted, before) {
				if slices.Contains(listed, pod.UID) != wanted.Has(pod.UID) {
					return false
				}
			}
			return true
		}
		at, current := h.When(claim.Cause.At, right)
		if !current {
			notes = append(notes, fmt.Sprintf("the EndpointSlices of %s never listed the right pods", service.Name))
			stale = append(stale, service.Key())
			continue
		}
		note := fmt.Sprintf("the EndpointSlices of %s were right at +%s", service.Name, seconds(at.Sub(claim.Cause.At)))
		// After the claim was made, the scenario may have changed them itself.
		if lapse, lapsed := h.When(at, func(view history.View) bool { return !right(view) }); lapsed && lapse.Before(claim.Made) {
			note += ", and wrong again at +" + seconds(lapse.Sub(claim.Cause.At))
		}
		notes = append(notes, note)
	}
	return notes, stale
}
