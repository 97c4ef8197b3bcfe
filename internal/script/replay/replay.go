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
func (p *Player) Replay(ctx context.Context, request Request) (*history.History, script.Omissions) {
	play := p.newPlay(request.Script, replayPace)
	defer play.leases.release()
	stopped := play.replay(ctx, request)
	h := play.drill.Finish(ctx, stopped)
	h.Observations = slices.Concat(play.reachTable(h), h.Observations)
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
	if err := p.judge(ctx, change); err != nil {
		return err
	}
	due, err := p.dueToGo(ctx)
	if err != nil || len(due) == 0 {
		return err
	}
	p.stage = fmt.Sprintf("step %d, after eviction", p.number)
	change = p.beginChange("replacing the lost node's pods")
	if err := p.awaitEvictions(ctx, due); err != nil {
		return err
	}
	if err := p.endChange(ctx, &change); err != nil {
		return err
	}
	return p.judge(ctx, change)
}

// judge claims that all traffic follows a change, in as many turns as that takes.
func (p *play) judge(ctx context.Context, c change) error {
	routes, err := p.plan(ctx)
	if err != nil {
		return err
	}
	turns := p.turns(routes, c.before, p.state())
	stage := p.stage
	// What the step breaks may break late, so the probes that count start at the deadline.
	since := c.cause.At.Add(p.cluster.Profile.Deadlines().Programming.Limit)
	for i, turn := range turns {
		if i > 0 {
			p.stage = fmt.Sprintf("%s, turn %d", stage, i+1)
			c = p.beginChange("taking the next turn")
			since = c.cause.At
		}
		outcomes, err := p.judgeTraffic(ctx, turn, c, since)
		if err != nil {
			return err
		}
		if err := p.goOn(ctx, outcomes); err != nil {
			return err
		}
		further, err := p.followUp(ctx, c, proven(outcomes), len(turns) > 1, i == len(turns)-1)
		if err != nil {
			return err
		}
		if err := p.goOn(ctx, p.await(ctx, further, c.cause.At)); err != nil {
			return err
		}
	}
	return nil
}

// followUp makes the claims that build on some streams' being right.
func (p *play) followUp(ctx context.Context, c change, right []*stream, inTurns, last bool) (claims []claim, err error) {
	if last { // only now, as the sync that this causes could make up for one that the step failed to cause
		claims, err = p.changeControl(ctx, c.deadline)
		if err != nil {
			return nil, err
		}
	}
	holding, err := p.hold(right, inTurns)
	if err != nil {
		return nil, err
	}
	reverse, err := p.askInReverse(right)
	return slices.Concat(claims, holding, reverse), err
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
