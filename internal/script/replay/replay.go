package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/drill"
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
	play := p.newPlay(replayPace)
	defer play.leases.release()
	play.unchecked = slices.Clone(request.Script.Omissions)
	stopped := play.replay(ctx, request)
	h := play.drill.Finish(ctx, stopped)
	h.Observations = play.reachTable(h)
	return h, play.unchecked
}

var errNothingChecked = errors.New("the model could check none of the script's traffic")

func (p *play) replay(ctx context.Context, request Request) error {
	s := request.Script
	if err := p.begin(ctx, request.ID, request.EvidenceDir); err != nil {
		return err
	}
	if err := p.rehearse(ctx, s); err != nil {
		return err
	}
	if err := p.proveBaseline(ctx); err != nil {
		return err
	}
	for i, step := range s.Steps {
		request.Log("step %d: %s", i+1, step)
		if err := p.replayStep(ctx, step); err != nil {
			return fmt.Errorf("%s:%d: %w", s.Origin, step.Line, err)
		}
	}
	if !p.substantial {
		return errNothingChecked
	}
	if s.AllowNoAnswers || p.withheld {
		return nil
	}
	p.drill.HoldLastState(ctx) // first, as a relapse is worse news than a lack of answers
	return requireAnAnswer(p.drill.Recorder.Snapshot())
}

func (p *play) replayStep(ctx context.Context, step script.Step) error {
	defer p.takeTurn(step)()
	change, err := p.act(ctx, step)
	if err := errors.Join(append(change.refusals, err)...); err != nil {
		return err
	}
	// What the step breaks may break late, so the probes that count start at the deadline.
	programmed := change.cause.At.Add(p.cluster.Profile.Deadlines().Programming.Limit)
	outcomes, err := p.judgeTraffic(ctx, change, programmed)
	if err != nil {
		return err
	}
	if err := p.goOn(ctx, outcomes); err != nil {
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
		if err := drill.Missed(o.Finding); err != nil {
			return err
		}
		if o.Excused() {
			deviating = append(deviating, o.Finding)
		}
	}
	p.drill.DiagnoseDeviations(ctx, deviating)
	return context.Cause(ctx)
}
