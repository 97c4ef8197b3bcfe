package check

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// watchDelay is how much later than a proxy the suite's own watch may learn of a change.
const watchDelay = 500 * time.Millisecond

// trial is one stream's part in one claim.
type trial struct {
	history *history.History
	claim   history.Claim
	// index is the stream's in the history.
	index      int
	stream     history.Stream
	cause, due time.Time
	until      time.Time
	// hold is how long the stream must be right for, whatever the number of samples.
	hold time.Duration
	// anyBackend means that no backend is owed a share.
	anyBackend bool
	// provisional means that a few right probes will do, however far apart.
	provisional bool
	// samples started at or after the cause, and ended before the claim did.
	samples  []history.Sample
	earlier  []history.Sample
	stalls   []history.Sample
	overload overload
	expected model.Expectation
	// alternatives are right as well, each from its time on.
	alternatives []alternative
	// members tell a stranger from a stale backend.
	members memberships
	// excusing are the deviations whose violations are taken for right.
	excusing []history.Deviation
}

type alternative struct {
	from     time.Time
	expected model.Expectation
}

// trials yields a claim's trials, each with the index of its stream.
func trials(h *history.History, claim history.Claim) iter.Seq2[int, trial] {
	return func(yield func(int, trial) bool) {
		created := newPods(h, claim)
		members := everSelected(h)
		for _, index := range claim.Streams {
			if !yield(index, newTrial(h, claim, index, created, members)) {
				return
			}
		}
	}
}

func newTrial(h *history.History, claim history.Claim, index int, created []newPod, members memberships) trial {
	stream := h.Streams[index]
	t := trial{
		history:  h,
		claim:    claim,
		index:    index,
		stream:   stream,
		stalls:   stalls(stream),
		overload: overloadOf(h, forStream(deviationsOf(h, claim), stream)),
		cause:    claim.Cause.At,
		due:      claim.Cause.At.Add(claim.Deadline.Limit),
		until:    claimEnd(h, claim, index),
		expected: claim.Expect(stream),
		members:  members,

		anyBackend: claim.Kind == history.Serves,
	}
	if h.Ending.Kind == history.Completed && t.until.Equal(h.Ended) {
		t.hold = h.FinalHold
	}

	first, _ := slices.BinarySearchFunc(stream.Samples, t.cause, startsAt)
	t.earlier = stream.Samples[:first]
	for _, sample := range stream.Samples[first:] {
		if sample.Start.Before(t.until) && !sample.End().After(t.until) {
			t.samples = append(t.samples, sample)
		}
	}

	for _, added := range created {
		claim.State.Pods = append(slices.Clip(claim.State.Pods), added.pod)
		t.alternatives = append(t.alternatives, alternative{added.ready.Add(-watchDelay), claim.Expect(stream)})
	}
	return t
}

// claimEnd returns when a claim stops applying to a stream: at the next cause that a claim on that stream names.
func claimEnd(h *history.History, claim history.Claim, stream int) time.Time {
	end := earliest(h.Ended, cmp.Or(claim.Until, h.Ended))
	for _, later := range h.Claims {
		if claim.Kind != history.Serves && later.Cause.At.After(claim.Cause.At) && later.Cause.Began.Before(end) && slices.Contains(later.Streams, stream) {
			end = later.Cause.Began
		}
	}
	if h.Ending.Kind == history.Completed || h.Ending.Kind == history.Running || end.Before(h.Ended) {
		return end
	}
	// A scenario that stopped early may have acted without living to say what should follow.
	for _, event := range h.Events {
		if event.Kind != history.Change && event.At.After(claim.Made) && event.At.Before(end) {
			return event.At
		}
	}
	return end
}

// newPod is a pod created after a claim's cause, such as an evicted pod's replacement. Once ready it may answer,
// although the scenario could not have named it.
type newPod struct {
	pod   model.Pod
	ready time.Time
}

func newPods(h *history.History, claim history.Claim) []newPod {
	known := map[string]bool{}
	var found []newPod
	for _, event := range h.Events {
		pod := event.Pod
		switch {
		case pod == nil || known[pod.UID]:
		case !claim.Until.IsZero() && event.At.After(claim.Until):
		case !event.At.After(claim.Cause.At) || claim.State.Pods.Has(pod.UID):
			known[pod.UID] = true
		case pod.Ready:
			known[pod.UID] = true
			found = append(found, newPod{*pod, event.At})
		}
	}
	return found
}

// rotation returns the most backends that the stream's probes may be spread over.
func (t trial) rotation() int { return t.rotationAt(t.until) }

// rotationAt counts a new pod only from when it was seen ready: before that, nobody could have known to wait for more probes.
func (t trial) rotationAt(at time.Time) int {
	most := max(len(t.expected.Backends), t.expected.Responders)
	for _, other := range t.alternatives {
		if other.from.Add(watchDelay).Before(at) {
			most = max(most, len(other.expected.Backends))
		}
	}
	return most
}

// toHold returns how long a run of probes must be to rule out a bad backend. Each counts by the rotation of its own time, so a
// run that was long enough stays so when a pod joins.
func (t trial) toHold(run []history.Sample) int {
	missed := 1.0
	for i, sample := range run {
		missed *= chanceToMiss(withBadOne(t.rotationAt(sample.End())))
		if missed < missOdds {
			return i + 1
		}
	}
	return len(run) + samplesToFind(withBadOne(t.rotation()), missOdds/missed)
}

// needed returns how long the run of right probes that follows convergence must be.
func (t trial) needed(run []history.Sample) int {
	if t.provisional {
		return provisionalSamples
	}
	return t.toHold(run)
}

// after returns the samples that started after a time.
func (t trial) after(at time.Time) []history.Sample {
	first, _ := slices.BinarySearchFunc(t.samples, at.Add(1), startsAt)
	return t.samples[first:]
}

// about returns a detail with the trial's stream as its subject.
func (t trial) about(detail Detail) Detail {
	detail.Subject = t.stream.String()
	detail.Stream = t.index
	detail.Via = t.stream.Via()
	return detail
}

func startsAt(sample history.Sample, at time.Time) int { return sample.Start.Compare(at) }

func (t trial) since(at time.Time) time.Duration { return at.Sub(t.cause) }
