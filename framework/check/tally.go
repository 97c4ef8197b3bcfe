package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

const (
	// recoveryProbes is how many right probes in a row end an outage.
	recoveryProbes = 10
	// doublingStretches is after how many stretches that number doubles, so that a lossy hour takes little more memory than a minute.
	doublingStretches = 100
)

// Wanted is what a probe must get while a change is under way. It says nothing of source addresses or shares, which the
// change may alter.
type Wanted struct {
	// Any pod of this workload may answer, on one of Ports.
	Namespace, App string
	Ports          []uint16
	// Records is the answer to a look-up.
	Records []string
	// Changed is when a Service last changed whose deadline has passed. An answer on another port is from before that.
	Changed time.Time
	// MayFail means that the client's node is still on its way to a change, so that only a wrong answer counts.
	MayFail bool
}

func (w Wanted) mistake(sample history.Sample, stream history.Stream) mistake {
	who := sample.Backend
	answered := sample.Outcome == history.Answered
	switch {
	case answered && (who.Namespace != w.Namespace || who.App != w.App):
		return mistake{Stranger, fmt.Sprintf("answered by %s/%s, which never backed it", who.Namespace, who)}
	case answered && !w.Changed.IsZero() && !slices.Contains(w.Ports, who.Port):
		return mistake{StaleBackend, "answered by rules from before a change"}
	case !answered && w.MayFail:
		return mistake{}
	}
	expected := model.Expectation{Records: w.Records}
	for _, port := range w.Ports {
		expected.Backends = append(expected.Backends, model.Backend{Pod: model.Pod{UID: who.UID}, Port: port, AnySource: true})
	}
	return compare(sample, stream, expected)
}

// Tally judges a stream's probes as they come, and keeps only stretches of them. Its size grows with the outages, and not with time.
type Tally struct {
	stream    history.Stream
	stretches []history.Stretch
	last      history.Sample
	// connected means that a held stream has its connection.
	connected bool
}

// NewTally returns a tally that goes on from the samples that a stream has.
func NewTally(stream history.Stream) *Tally {
	t := &Tally{stream: stream}
	t.connected = slices.ContainsFunc(stream.Samples, func(s history.Sample) bool { return s.Outcome == history.Answered })
	t.stream.Samples = nil
	return t
}

// Stretches returns those so far.
func (t *Tally) Stretches() []history.Stretch { return slices.Clone(t.stretches) }

// Latest returns the stretch that has the last probe, or the zero one.
func (t *Tally) Latest() history.Stretch {
	if len(t.stretches) == 0 {
		return history.Stretch{}
	}
	return t.stretches[len(t.stretches)-1]
}

// Cut reports whether the stream's connection has been broken. Its further probes say nothing.
func (t *Tally) Cut() bool { return Violation(t.Latest().Violation) == ConnectionCut }

// Add takes the next probe.
func (t *Tally) Add(sample history.Sample, wanted Wanted) {
	if t.Cut() {
		return
	}
	follows := len(t.stretches) > 0 && sample.Start.Sub(t.last.Start) <= allowedSilence(t.stream)
	switch m := wanted.mistake(sample, t.stream); {
	case !m.made():
		t.addRight(sample, follows)
	case t.cuts(sample):
		t.addCut(sample)
	default:
		t.addWrong(sample, m, wanted, follows)
	}
	t.last = sample
	t.connected = t.connected || sample.Outcome == history.Answered
}

// allowedSilence is how long a stream may go without a probe before an outage could have passed unseen.
func allowedSilence(stream history.Stream) time.Duration { return longestSilence + 2*stream.Interval }

func (t *Tally) cuts(sample history.Sample) bool {
	unbroken := []history.Outcome{history.Answered, history.TimedOut, history.NotSent}
	// Only a connection that was made can be reset or garbled, even if it was never answered.
	made := t.connected || sample.Outcome == history.Reset || sample.Outcome == history.Garbled
	return made && t.stream.Held && t.stream.Target.Protocol != model.UDP && !slices.Contains(unbroken, sample.Outcome)
}

func (t *Tally) addRight(sample history.Sample, follows bool) {
	if follows {
		latest := &t.stretches[len(t.stretches)-1]
		latest.Until = sample.Start
		if latest.Wrong == 0 {
			latest.Probes++
			return
		}
		latest.Stalled = latest.Stalled || t.heldUp(sample)
	}
	t.stretches = append(t.stretches, history.Stretch{Period: history.Period{From: sample.Start, Until: sample.Start}, Probes: 1})
}

func (t *Tally) addCut(sample history.Sample) {
	t.stretches = append(t.stretches, history.Stretch{
		Period: history.Period{From: sample.Start, Until: sample.Start}, Probes: 1, Wrong: 1,
		Violation: string(ConnectionCut), Text: fmt.Sprintf("cut (%s)", sample.Outcome), Definite: true,
	})
}

func (t *Tally) addWrong(sample history.Sample, m mistake, wanted Wanted, follows bool) {
	if follows {
		t.takeBackRecovery()
	}
	if !follows || t.Latest().Wrong == 0 {
		t.stretches = append(t.stretches, history.Stretch{Period: history.Period{From: sample.Start}, Stalled: follows && t.heldUp(t.last)})
	}
	outage := &t.stretches[len(t.stretches)-1]
	outage.Until = sample.Start.Add(t.stream.Interval)
	outage.Probes++
	outage.Wrong++
	outage.Stalled = outage.Stalled || t.heldUp(sample) || sample.Outcome == history.NotSent
	delayed := sample.Outcome == history.TimedOut || sample.Outcome == history.NotSent || m.violation == StaleBackend
	if outage.Wrong == 1 || m.violation == Stranger || !delayed && !outage.Definite {
		outage.Violation = string(m.violation)
		outage.Text = m.text
	}
	outage.Definite = outage.Definite || !delayed
	if m.violation == StaleBackend && outage.Behind.IsZero() {
		outage.Behind = wanted.Changed
	}
}

// takeBackRecovery makes a few right probes part of the outage that they seemed to end.
func (t *Tally) takeBackRecovery() {
	n := len(t.stretches)
	if n < 2 {
		return
	}
	outage, after := &t.stretches[n-2], t.stretches[n-1]
	if after.Wrong == 0 && after.Probes < recoveryProbes<<(n/doublingStretches) && outage.Until.Equal(after.From) {
		outage.Probes += after.Probes
		t.stretches = t.stretches[:n-1]
	}
}

// heldUp takes no held connection's slow answer for a stall, as that is how one comes back from an outage.
func (t *Tally) heldUp(sample history.Sample) bool {
	slow := !t.stream.Held && (sample.Outcome == history.Answered || sample.Outcome == history.Resolved) && sample.Took >= t.stream.Timeout/2
	return slow || sample.Lag >= t.stream.Timeout/2
}
