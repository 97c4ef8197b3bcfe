package replay

import (
	"context"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
)

// pace is how closely a play watches. A script can have hundreds of streams, which would saturate the machine if all
// probed fast, so each is fast only while it has something to prove.
type pace struct {
	// idle is the interval of a stream that has nothing to prove: enough to see a relapse, or else to keep a flow alive.
	fastest, idle time.Duration
	// rate is how many probes a second the fast streams share.
	rate      float64
	pollEvery time.Duration
	// aftermath is how long a missed deadline is watched further, and patience how long a doubt is.
	aftermath, patience time.Duration
}

var (
	thorough = pace{fastest: 25 * time.Millisecond, idle: time.Second, rate: 500, pollEvery: 200 * time.Millisecond, aftermath: 3 * time.Second, patience: 45 * time.Second}
	hasty    = pace{fastest: 100 * time.Millisecond, idle: 10 * time.Second, rate: 80, pollEvery: 150 * time.Millisecond, aftermath: time.Second, patience: 10 * time.Second}
)

// need is what a stream still has to show.
type need int

const (
	nothing need = iota
	// patience: it is right, and the probes that count are yet to come.
	patience
	// samples: it seems right, and more probes must prove it.
	samples
	// convergence: it is not yet right, and its deadline is running.
	convergence
)

// await probes until claims are decided. A stream passes only on enough probes that started since some time.
func (p *play) await(ctx context.Context, claims []claim, since time.Time) []outcome {
	outcomes := make([]outcome, len(claims))
	p.poll(ctx, func(h *history.History) bool {
		needs := map[need][]*stream{}
		for i, c := range claims {
			h := h
			if p.pace == hasty && c.situation != controlFollows {
				h, c.Deadline.Limit = unexcused(h), max(c.Deadline.Limit, since.Add(afterControl).Sub(c.Cause.At))
			}
			glance := check.Glance(h, c.Claim)
			outcomes[i] = outcome{glance, c.situation, c.streams}
			if p.pace == thorough {
				outcomes[i].Finding = check.Claim(h, c.Claim)
			}
			familiar := p.familiarIn(h, c, since)
			for j, s := range c.streams {
				n := p.need(h, c.Claim, h.Streams[s.index], glance.Details[j], outcomes[i].Details[j], since)
				if familiar[s] {
					n, outcomes[i].Details[j] = nothing, check.Detail{Verdict: check.Skipped}
				}
				needs[n] = append(needs[n], s)
			}
		}
		p.share(needs[convergence], needs[samples])
		return len(needs[convergence])+len(needs[samples])+len(needs[patience]) == 0
	})
	return outcomes
}

func (p *play) need(h *history.History, claim history.Claim, s history.Stream, glance, full check.Detail, since time.Time) need {
	enough := 1
	if p.pace == thorough {
		expected := claim.Expect(s)
		enough = check.SamplesToHold(max(len(expected.Backends), expected.Responders))
	}
	counted := len(s.Samples) >= enough && !s.Samples[len(s.Samples)-enough].Start.Before(since)
	switch overdue := h.Ended.Sub(claim.Cause.At.Add(claim.Deadline.Limit)); {
	case overdue > p.pace.patience, full.Verdict != check.Pass && !full.Pending && overdue > p.pace.aftermath:
		return nothing
	case glance.Verdict != check.Pass:
		return convergence
	case full.Verdict != check.Pass, !counted && h.Ended.After(since):
		return samples
	case !counted:
		return patience
	default:
		return nothing
	}
}

// share spreads the rate over the streams that need it, with the urgent ones first, and slows all others.
func (p *play) share(urgent, others []*stream) {
	const leastShare = 0.25
	first := p.pace.interval(len(urgent), p.pace.rate)
	second := p.pace.interval(len(others), max(p.pace.rate-float64(len(urgent))/first.Seconds(), leastShare*p.pace.rate))
	for _, s := range p.streams {
		interval := p.pace.idle
		if slices.Contains(urgent, s) {
			interval = first
		} else if slices.Contains(others, s) {
			interval = second
		}
		if interval != s.interval {
			s.interval = interval
			p.prober.Pace(s.index, interval)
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

// poll returns when done does, or ctx ends.
func (p *play) poll(ctx context.Context, done func(*history.History) bool) {
	for tick := time.Tick(p.pace.pollEvery); !done(p.snapshot()); {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}
