package drill

import (
	"context"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

const (
	// PollEvery is how often a claim that is being waited for is judged.
	PollEvery = 200 * time.Millisecond
	// Patience is how long past its deadline a claim may wait for enough samples before it is inconclusive.
	Patience = 45 * time.Second
	// Aftermath is how long a missed deadline is watched further, so that the message can say "still".
	Aftermath = 3 * time.Second
)

// baselineLimit is how long a baseline may take to appear. Nothing is judged by it.
var baselineLimit = history.Deadline{Name: "set-up", Limit: 30 * time.Second, Derivation: "a set-up time-out"}

// Start returns the present moment, as the cause of a baseline.
func Start() history.Moment {
	now := history.Now()
	return history.Moment{What: "the start", Began: now, At: now}
}

// ClaimTraffic records a claim about traffic, and waits until the probes decide it. It then stands, and is judged again
// when the drill ends. A baseline needs no deadline: it is claimed from when the traffic comes right.
func (d *Drill) ClaimTraffic(ctx context.Context, claim history.Claim) check.Finding {
	if claim.Kind == history.Baseline {
		claim.Deadline = d.findBaseline(ctx, claim)
	}
	d.Recorder.AddClaim(claim)
	return d.Judge(ctx, claim)
}

// ProveServed claims, as a baseline that ends at once, that some pods serve some streams, whichever sources they see. It returns an
// error unless that passes.
func (d *Drill) ProveServed(ctx context.Context, name string, streams []int, pods model.Pods) error {
	state := d.State(pods)
	state.MayMasquerade = true
	start := Start()
	if err := Missed(d.ClaimTraffic(ctx, history.Claim{Kind: history.Baseline, Name: name, Made: start.At, Cause: start, Streams: streams, State: state})); err != nil {
		return err
	}
	d.Recorder.EndClaims(history.Now())
	return nil
}

// findBaseline waits for traffic to come right, and returns how long that took as a deadline. If it never does, the
// deadline is the time limit, and the history shows that it was missed.
func (d *Drill) findBaseline(ctx context.Context, claim history.Claim) history.Deadline {
	claim.Kind = history.Settles
	claim.Deadline = baselineLimit
	if found := d.Judge(ctx, claim); found.Verdict == check.Pass {
		claim.Deadline.Limit = found.Took
	}
	return claim.Deadline
}

// Judge watches traffic until it decides a claim, which it does not record.
func (d *Drill) Judge(ctx context.Context, claim history.Claim) check.Finding {
	var finding check.Finding
	due := claim.Cause.At.Add(claim.Deadline.Limit)
	// Clients that fail alike are found to within moments of each other, so the aftermath runs from the first.
	undecidedUntil := due
	d.Poll(ctx, PollEvery, func(h *history.History) bool {
		finding = check.Claim(h, claim)
		switch {
		case finding.Verdict == check.Pass:
			return true
		case finding.Pending():
			if h.Ended.After(undecidedUntil) {
				undecidedUntil = h.Ended
			}
			limit := patience(h, claim)
			return h.Ended.After(due.Add(limit)) && h.Ended.After(claim.Made.Add(limit))
		default:
			return h.Ended.After(undecidedUntil.Add(Aftermath))
		}
	})
	return finding
}

// patience is Patience, or longer for a claim whose streams are too slow to make enough probes in that time. Those of a large
// cluster may be.
func patience(h *history.History, claim history.Claim) time.Duration {
	mostNeeded := check.SamplesToHold(len(claim.State.Nodes))
	longest := Patience
	for _, index := range claim.Streams {
		stream := h.Streams[index]
		gaps := 2 + mostNeeded/max(stream.Burst, 1)
		longest = max(longest, time.Duration(gaps)*2*stream.Interval) // a gap varies, but is under two intervals
	}
	return longest
}

// ClaimStage waits until a stage is reached or overdue, and records the claim about it. reached returns when that was,
// if it has been.
func (d *Drill) ClaimStage(ctx context.Context, claim history.Claim, reached func(*history.History) (time.Time, bool)) check.Finding {
	giveUp := claim.Cause.At.Add(claim.Deadline.Limit + Aftermath)
	if claim.Kind == history.HappensAfter {
		giveUp = giveUp.Add(cluster.SetupTimeout)
	}
	d.Poll(ctx, PollEvery, func(h *history.History) bool {
		var isReached bool
		claim.Made = h.Ended
		claim.Reached, isReached = reached(h)
		excused := check.Claim(h, claim).Pending() && h.Ended.Before(giveUp.Add(Patience))
		return isReached || h.Ended.After(giveUp) && !excused
	})
	return d.claimNow(claim)
}

// ClaimFact records the claim that what was seen is what was wanted.
func (d *Drill) ClaimFact(name, wanted, seen string) check.Finding {
	return d.claimNow(history.Claim{Kind: history.Is, Name: name, Made: history.Now(), Wanted: wanted, Seen: seen})
}

func (d *Drill) claimNow(claim history.Claim) check.Finding {
	d.Recorder.AddClaim(claim)
	return check.Claim(d.Recorder.Snapshot(), claim)
}

// Poll shows done the history so far, at once and then at an interval, until it returns true or ctx ends.
func (d *Drill) Poll(ctx context.Context, interval time.Duration, done func(*history.History) bool) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for !done(d.Recorder.Snapshot()) {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
