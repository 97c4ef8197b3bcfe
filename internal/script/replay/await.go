package replay

import (
	"context"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
)

// pace is how closely a play watches. A script can have hundreds of streams, which would saturate the machine if all
// probed fast, so each is fast only while it has something to prove.
type pace struct {
	// idle is the interval of a stream that has nothing to prove: enough to see a relapse, or else to keep a flow alive.
	fastest, idle time.Duration
	// rate is how many probes a second the fast streams share, and transitRate how many those do that are right, but
	// may yet lose something before their deadline.
	rate, transitRate float64
	pollEvery         time.Duration
	// aftermath is how long a missed deadline is watched further, and patience how long a doubt is.
	aftermath, patience time.Duration
}

var (
	replayPace = pace{
		fastest: 25 * time.Millisecond, idle: time.Second, rate: 500, transitRate: 200,
		pollEvery: drill.PollEvery, aftermath: drill.Aftermath, patience: drill.Patience,
	}
	searchPace = pace{
		fastest: 100 * time.Millisecond, idle: 10 * time.Second, rate: 80,
		pollEvery: 150 * time.Millisecond, aftermath: time.Second, patience: 10 * time.Second,
	}
)

// need is what a stream still has to show.
type need int

const (
	nothing need = iota
	// laterSamples means that it is right, and that the probes that count are yet to come.
	laterSamples
	// samples means that it seems right, and that more probes must prove it.
	samples
	// convergence means that it is not yet right, and that its deadline is running.
	convergence
)

// await probes until claims are decided. A stream passes only on enough probes that started since some time.
func (p *play) await(ctx context.Context, claims []claim, since time.Time) []outcome {
	outcomes := make([]outcome, len(claims))
	p.drill.Poll(ctx, p.pace.pollEvery, func(h *history.History) bool {
		needs := map[need][]*stream{}
		for i, c := range claims {
			outcomes[i] = p.assess(h, c, since, needs)
		}
		p.share(needs[convergence], needs[samples], needs[laterSamples])
		return len(needs[convergence])+len(needs[samples])+len(needs[laterSamples]) == 0
	})
	return outcomes
}

// assess judges a claim as it stands, and files each of its streams under what that still needs.
func (p *play) assess(h *history.History, c claim, since time.Time, needs map[need][]*stream) outcome {
	if p.pace == searchPace && c.situation != controlFollows {
		h = withoutLoad(h)
		c.Deadline.Limit = max(c.Deadline.Limit, since.Add(afterControl).Sub(c.Cause.At))
	}
	provisional := check.Provisional(h, c.Claim)
	judged := outcome{provisional, c.topic, c.streams}
	if p.pace == replayPace {
		judged.Finding = check.Claim(h, c.Claim)
	}
	standing := judged.Standing()
	familiar := p.familiarIn(h, c, since)
	for i, s := range c.streams {
		needed := p.need(h, c.Claim, h.Streams[s.index], provisional.Details[i], judged.Details[i], since)
		if needed == nothing && standing.Details[i].Pending && !p.outOfPatience(h, c.Claim) { // a deviation must be seen to end
			needed = samples
		}
		if familiar[s] {
			needed = nothing
			judged.Details[i] = check.Detail{Verdict: check.Skipped}
		}
		needs[needed] = append(needs[needed], s)
	}
	return judged
}

func (p *play) need(h *history.History, claim history.Claim, s history.Stream, provisional, full check.Detail, since time.Time) need {
	enough := 1
	if p.pace == replayPace {
		expected := claim.Expect(s)
		enough = check.SamplesToHold(max(len(expected.Backends), expected.Responders))
	}
	counted := len(s.Samples) >= enough && !s.Samples[len(s.Samples)-enough].Start.Before(since)
	switch overdue := h.Ended.Sub(claim.Cause.At.Add(claim.Deadline.Limit)); {
	case p.outOfPatience(h, claim), full.Verdict != check.Pass && !full.Pending && overdue > p.pace.aftermath:
		return nothing
	case provisional.Verdict != check.Pass:
		return convergence
	case full.Verdict != check.Pass, !counted && h.Ended.After(since):
		return samples
	case !counted:
		return laterSamples
	default:
		return nothing
	}
}

func (p *play) outOfPatience(h *history.History, claim history.Claim) bool {
	return h.Ended.Sub(claim.Cause.At.Add(claim.Deadline.Limit)) > p.pace.patience
}

// share spreads the rate over the streams that need it, with the urgent ones first, and slows all others.
func (p *play) share(urgent, others, inTransit []*stream) {
	const leastShare = 0.25
	first := p.pace.interval(len(urgent), p.pace.rate)
	second := p.pace.interval(len(others), max(p.pace.rate-float64(len(urgent))/first.Seconds(), leastShare*p.pace.rate))
	third := p.pace.idle
	if p.pace.transitRate > 0 {
		third = p.pace.interval(len(p.streams), p.pace.transitRate)
	}
	for _, s := range p.streams {
		interval := p.pace.idle
		switch {
		case slices.Contains(urgent, s):
			interval = first
		case slices.Contains(others, s):
			interval = second
		case slices.Contains(inTransit, s):
			interval = third
		}
		interval = s.limited(interval)
		if interval != s.interval {
			s.interval = interval
			p.drill.Prober.Pace(s.index, interval)
		}
	}
}

// interval returns one at which some streams stay within a rate. It only doubles, so that it seldom changes.
func (p pace) interval(streams int, rate float64) time.Duration {
	interval := p.fastest
	for float64(streams)/interval.Seconds() > rate && interval < time.Second {
		interval *= 2
	}
	return min(interval, time.Second)
}
