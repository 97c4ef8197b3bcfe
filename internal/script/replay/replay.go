package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/diagnosis"
	"github.com/netdrill/netdrill/framework/diagnosis/evidence"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/script"
)

// Request is a script to replay.
type Request struct {
	// ID is that of its history.
	ID          string
	Script      script.Script
	EvidenceDir string
	Log         func(format string, args ...any)
}

// Replay plays a script to the standard of a scenario, and returns its history and what it could not check. It stops at
// the first step that does not pass, unless a known deviation explains that.
func (p *Player) Replay(ctx context.Context, request Request) (*history.History, []script.Omission) {
	play := p.newPlay(ctx, request.ID, thorough)
	play.log, play.unchecked = request.Log, slices.Clone(request.Script.Omissions)
	ending := history.Ending{Kind: history.Completed}
	if err := play.replay(ctx, request.Script); ctx.Err() != nil {
		ending = history.Ending{Kind: history.Stopped, Reason: "the run was interrupted"}
	} else if err != nil {
		ending = history.Ending{Kind: history.Stopped, Reason: err.Error()}
		if missed, byClaim := errors.AsType[missedClaim](err); byClaim {
			ending.Claim = missed.finding.Claim.Name
		}
	}
	h := play.snapshot()
	play.stopRecording()
	h.Ending, h.Observations = ending, play.reachTable(h)

	var trouble []error
	if result := check.History(h); result.Verdict != check.Pass && ctx.Err() == nil {
		// Before any heal, which would wipe out what there is to see.
		h.Diagnoses = play.diagnoses
		if result.Verdict != check.KnownDeviation {
			h.Diagnoses = diagnosis.Examine(ctx, p.cluster, h, result)
		}
		trouble = append(trouble, evidence.Collect(ctx, p.cluster, play.namespaces[""], request.EvidenceDir))
	}
	if err := errors.Join(append(trouble, play.cleanUp(ctx))...); err != nil {
		h.CleanUpError = err.Error()
	}
	return h, play.unchecked
}

var errNothingChecked = errors.New("the model could check none of the script's traffic")

// missedClaim stops a script at a claim that did not pass.
type missedClaim struct{ finding check.Finding }

func (m missedClaim) Error() string { return m.finding.String() }

func (p *play) replay(ctx context.Context, s script.Script) error {
	if err := p.watcher.Nodes(ctx); err != nil {
		return err
	}
	if err := p.setUp(ctx); err != nil {
		return fmt.Errorf("could not set up: %w", err)
	}
	if err := p.rehearse(ctx, s); err != nil {
		return err
	}
	if err := p.goOn(ctx, p.proveBaseline(ctx)); err != nil {
		return err
	}
	for i, step := range s.Steps {
		p.log("step %d: %s", i+1, step)
		if err := p.replayStep(ctx, step); err != nil {
			return fmt.Errorf("%s:%d: %w", s.Origin, step.Line, err)
		}
	}
	if !p.substantial {
		return errNothingChecked
	}
	p.holdLastState(ctx)
	if !s.AllowNoAnswers && !p.withheld {
		return requireAnAnswer(p.snapshot())
	}
	return nil
}

func (p *play) replayStep(ctx context.Context, step script.Step) error {
	defer p.takeTurn(step)()
	change, err := p.act(ctx, step)
	if err = errors.Join(append(change.refusals, err)...); err != nil {
		return err
	}
	// What the step breaks may break late, so the probes that count start at the deadline.
	programmed := change.cause.At.Add(p.cluster.Profile.Deadlines().Programming.Limit)
	outcomes, err := p.judgeTraffic(ctx, change, programmed)
	if err == nil {
		err = p.goOn(ctx, outcomes)
	}
	if err != nil {
		return err
	}

	// Only now, as the sync that this causes could make up for one that the step failed to cause.
	control, err := p.changeControl(ctx, change.deadline)
	if err != nil {
		return err
	}
	flows, err := p.openFlows(outcomes)
	if err != nil {
		return err
	}
	return p.goOn(ctx, p.await(ctx, append(control, flows...), change.cause.At))
}

// goOn returns why the script must stop, if it must. A known deviation is diagnosed before the next step hides it.
func (p *play) goOn(ctx context.Context, outcomes []outcome) error {
	var deviating []check.Finding
	for _, o := range outcomes {
		switch {
		case o.Verdict == check.Pass:
		case o.Excused():
			deviating = append(deviating, o.Finding)
		default:
			return missedClaim{o.Standing()}
		}
	}
	if len(deviating) > 0 && len(p.diagnoses) == 0 {
		p.diagnoses = diagnosis.Examine(ctx, p.cluster, p.snapshot(), check.Result{Findings: deviating})
	}
	return context.Cause(ctx)
}

// holdLastState goes on probing until the last step's claims have outlasted a periodic sync.
func (p *play) holdLastState(ctx context.Context) {
	giveUp := history.Now().Add(p.cluster.Profile.Timings.SyncPeriod + p.pace.patience)
	p.poll(ctx, func(h *history.History) bool {
		h.Ending.Kind = history.Completed
		return h.Ended.After(giveUp) || !slices.ContainsFunc(h.Claims, func(claim history.Claim) bool {
			return claim.Until.IsZero() && check.Claim(h, claim).Pending()
		})
	})
}
