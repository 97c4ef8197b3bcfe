package check

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// switchOver is how long a proxy may take over one switch that it cannot make at a stroke: moving a flow, or
// replacing a refusal by a route.
const switchOver = 500 * time.Millisecond

// survivesTransit judges the probes in transit: from the start of the cause until the deadline.
func (t trial) survivesTransit() Detail {
	wrong := slices.DeleteFunc(t.transitMisses(), func(m miss) bool { return slices.ContainsFunc(t.excusing, m.namedBy) })
	if len(wrong) == 0 {
		return Detail{Verdict: Pass}
	}
	proven := slices.DeleteFunc(slices.Clone(wrong), func(m miss) bool { return t.stalled(m) || t.explainedByLoad(m) })
	if len(proven) == 0 {
		return doubtful("was %s %s, but %s", wrong[0].text, t.duringChange(wrong), clientOrLoad)
	}
	worst := proven[len(proven)-1]
	return Detail{
		Verdict: Fail, Violation: worst.reported(),
		Wrong: history.Period{From: wrong[0].sample.Start, Until: wrong[len(wrong)-1].sample.Start},
		Text:  fmt.Sprintf("%s %s, which is right for neither the old state nor the new", worst.text, t.duringChange(wrong)),
	}
}

func (t trial) duringChange(wrong []miss) string {
	first := wrong[0].sample.Start
	last := wrong[len(wrong)-1].sample.Start
	start := seconds(max(0, first.Sub(t.claim.Cause.Began)))
	if len(wrong) == 1 {
		return fmt.Sprintf("in 1 probe, %s into the change", start)
	}
	return fmt.Sprintf("in %d probes over %s, from %s into the change", len(wrong), seconds(last.Sub(first)), start)
}

// transitMisses returns the probes in transit that were right for no state on the way, and whose loss the cause does
// not explain.
func (t trial) transitMisses() []miss {
	previous, known := t.previousClaim()
	if !known {
		return nil
	}
	samples := t.transitSamples()
	old := previous.Expect(t.stream)
	kept := t.backendBeforeCause()
	suspect := func(sample history.Sample) bool {
		moved := t.keepsOneBackend() && sample.Outcome == history.Answered && sample.Backend.UID != kept
		return moved || !t.rightFor(sample, old, t.expected)
	}
	// Nearly always there is none, and the rest is costly.
	if !slices.ContainsFunc(samples, suspect) || !t.wasRightFor(previous) {
		return nil
	}
	change, judgeable := t.transitionFrom(previous)
	if !judgeable {
		return nil
	}
	return t.missesOn(change, samples, kept)
}

// previousClaim returns the claim that said what was right for the stream until this one's cause began.
func (t trial) previousClaim() (previous history.Claim, known bool) {
	if t.claim.Kind != history.Settles {
		return previous, false
	}
	standing := []history.ClaimKind{history.Baseline, history.Settles, history.StaysStale, history.Misroutes}
	for _, c := range t.history.Claims {
		earlier := c.Cause.At.Before(t.cause) && !c.Cause.At.Before(previous.Cause.At)
		if earlier && slices.Contains(standing, c.Kind) && slices.Contains(c.Streams, t.index) {
			previous = c
		}
	}
	adjoins := previous.Until.IsZero() || !previous.Until.Before(t.claim.Cause.Began)
	return previous, adjoins && (previous.Kind == history.Baseline || previous.Kind == history.Settles)
}

// wasRightFor reports whether the stream ended the previous claim right. If not, that claim has said so.
func (t trial) wasRightFor(previous history.Claim) bool {
	before := newTrial(t.history, previous, t.index, newPods(t.history, previous), t.members)
	last := lastMistake(before.mistakes())
	held := before.samples[last+1:]
	return last < 0 || len(held) >= before.needed(held)
}

// transitSamples includes the probes that were under way as the cause began, which the previous claim leaves out.
func (t trial) transitSamples() []history.Sample {
	began := t.claim.Cause.Began
	first, _ := slices.BinarySearchFunc(t.stream.Samples, began.Add(-2*t.stream.Timeout), startsAt)
	end, _ := slices.BinarySearchFunc(t.stream.Samples, t.due.Add(1), startsAt)
	return slices.DeleteFunc(slices.Clone(t.stream.Samples[first:max(first, end)]), func(s history.Sample) bool {
		return !s.End().After(began) || s.End().After(t.until)
	})
}

// backendBeforeCause returns the UID of the last backend to answer before the cause began.
func (t trial) backendBeforeCause() string {
	for _, sample := range slices.Backward(t.earlier) {
		if sample.Outcome == history.Answered && sample.Start.Before(t.claim.Cause.Began) {
			return sample.Backend.UID
		}
	}
	return ""
}

func (t trial) rightFor(sample history.Sample, states ...model.Expectation) bool {
	return slices.ContainsFunc(states, func(e model.Expectation) bool { return !compare(sample, t.stream, e).made() })
}

// missesOn judges samples against a transition. kept is the UID of the backend that the client had before.
func (t trial) missesOn(change transition, samples []history.Sample, kept string) (wrong []miss) {
	// Each clean-up of kube-proxy's makes a node forget how it relays UDP to another, which then routes the flow anew.
	rerouted := t.stream.Target.Protocol == model.UDP && t.stream.Target.Relayed(t.stream.Client)
	stays := !rerouted && change.keeps(kept, t.stream.Held)
	var runs [][]miss
	inRun := false
	for _, sample := range samples {
		m := miss{mistake: compare(sample, t.stream, t.nearestState(change, sample)), sample: sample, inTransit: true}
		right := t.rightFor(sample, change.states...)
		switch {
		case t.byOutsider(sample):
		case right && stays && change.unchanged() && sample.Outcome == history.Answered && sample.Backend.UID != kept:
			m.mistake = mistake{t.movedViolation(), "moved to " + sample.Backend.String()}
			wrong = append(wrong, m)
		case right:
		case !t.lost(sample):
			wrong = append(wrong, m)
		case inRun:
			runs[len(runs)-1] = append(runs[len(runs)-1], m)
		default:
			runs = append(runs, []miss{m})
		}
		inRun = !right && t.lost(sample)
	}
	if !stays {
		runs = t.unexplained(change, runs, rerouted || t.stream.Held && kept != "")
	}
	wrong = append(wrong, slices.Concat(runs...)...)
	slices.SortStableFunc(wrong, func(a, b miss) int { return a.sample.Start.Compare(b.sample.Start) })
	return wrong
}

// nearestState returns the one that best tells what was wrong with a sample: the new one, unless only others have the
// backend that answered.
func (t trial) nearestState(change transition, sample history.Sample) model.Expectation {
	for _, state := range slices.Concat([]model.Expectation{t.expected}, change.states) {
		if slices.ContainsFunc(state.Backends, func(b model.Backend) bool { return b.Pod.UID == sample.Backend.UID }) {
			return state
		}
	}
	return t.expected
}

// byOutsider reports whether a pod answered that never backed the Service. The check for strangers judges that.
func (t trial) byOutsider(sample history.Sample) bool {
	service := t.stream.Target.Service
	return service != "" && sample.Outcome == history.Answered && !t.members.backed[membership{service, sample.Backend.UID}]
}

// lost reports whether a request was sent towards a backend, and none answered.
func (t trial) lost(sample history.Sample) bool {
	target := t.stream.Target
	if target.Route == model.ByHealthCheck || target.Route == model.ByName && (target.Protocol == "" || len(sample.Records) == 0) {
		return false
	}
	return sample.Outcome != history.Answered
}

// unexplained returns those runs of lost probes that the transition does not account for. displaced means that the stream
// is a flow that may be taken off its backend.
func (t trial) unexplained(change transition, runs [][]miss, displaced bool) [][]miss {
	share := change.lostShare(t.stream.Held)
	switches := change.switches(t.stream.Held || t.stream.Target.Protocol == model.UDP)
	if displaced {
		switches = max(switches, 1)
	}
	return slices.DeleteFunc(runs, func(run []miss) bool {
		if math.Pow(share, float64(len(run))) >= accusationOdds {
			return true
		}
		if switches > 0 && run[len(run)-1].sample.Start.Sub(run[0].sample.Start) <= switchOver {
			switches--
			return true
		}
		return false
	})
}
