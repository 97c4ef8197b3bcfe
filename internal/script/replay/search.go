package replay

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

// StepResult is what a search saw of one step.
type StepResult struct {
	// Played is the step without the actions that the API server refused.
	Played   script.Step
	Refusals []error
	// Covered are the traits of the traffic that was judged, and what was claimed of it.
	Covered  []string
	Failures []Failure
	// Undecided means that some of it could not be judged in time, as on a saturated machine.
	Undecided bool
	// Familiar means that some of it was going wrong in a familiar way, and was watched no further.
	Familiar bool
}

// Failure is one way in which one Service's traffic was wrong.
type Failure struct {
	Symptom Symptom
	Service script.Ref
	Traits  []string
	// Known is the link of the known deviation that names it, if one does.
	Known string
	// Blocks means that the deviation does not excuse it.
	Blocks bool
}

// Symptom is what failures of one bug have in common.
type Symptom struct {
	Claim     string
	Violation check.Violation
}

func (s Symptom) String() string { return s.Claim + ": " + string(s.Violation) }

// OfControl reports whether it is the control Service that went wrong, which any script on the cluster may have caused.
func (s Symptom) OfControl() bool { return s.Claim == controlFollows || s.Claim == controlStays }

// SearchOptions say what a search probes, and what it waits for.
type SearchOptions struct {
	// A search can afford few clients: the pod on one node, another node itself, and the outside host, through those two.
	PodOn, Node string
	// Familiar, if it is set, says that a failure would be no news, and so is not worth waiting out a deadline for.
	Familiar func(Failure) bool
}

func (l SearchOptions) watches(on path) bool {
	switch via := on.target.Ingress(on.client); on.client.Vantage {
	case model.InPod:
		return on.client.Node == l.PodOn && (on.target.Node == "" || via == l.Node)
	case model.OnNode:
		return on.client.Node == l.Node && via == l.Node
	default:
		return via == "" || via == l.PodOn || via == l.Node
	}
}

// Search plays a script as fast as the cluster follows it. It shows each step to visit, until that returns false or the
// control Service fails. What it sees is a lead to be replayed, and no verdict.
func (p *Player) Search(ctx context.Context, s script.Script, options SearchOptions, visit func(StepResult) bool) (err error) {
	play := p.newPlay(s, searchPace)
	defer play.leases.release()
	play.watches = options.watches
	play.familiar = options.Familiar

	p.turn.RLock()
	err = play.begin(ctx, "search/script", "")
	p.turn.RUnlock()
	defer func() { err = errors.Join(err, play.drill.Discard(ctx)) }()
	if err != nil {
		return err
	}
	for _, step := range s.Steps {
		result, err := play.searchStep(ctx, step)
		if err != nil || ctx.Err() != nil {
			return errors.Join(err, context.Cause(ctx))
		}
		if !visit(result) || slices.ContainsFunc(result.Failures, func(s Failure) bool { return s.Symptom.OfControl() }) {
			break
		}
	}
	return nil
}

func (p *play) searchStep(ctx context.Context, step script.Step) (result StepResult, err error) {
	defer p.takeTurn(step)()
	change, err := p.act(ctx, step)
	result.Played = change.played
	result.Refusals = change.refusals
	if err != nil {
		return result, err
	}
	// Proxies take changes in order. So once they follow this one, they have had the step's, and probes are worth sending.
	control, err := p.changeControl(ctx, change.deadline)
	if err != nil {
		return result, err
	}
	p.note(&result, p.await(ctx, control, change.cause.At))
	if len(result.Failures) > 0 {
		return result, nil
	}
	routes, err := p.plan(ctx)
	if err != nil {
		return result, err
	}
	outcomes, err := p.judgeTraffic(ctx, routes, change, history.Now())
	if err != nil {
		return result, err
	}
	p.note(&result, outcomes)
	flows, err := p.hold(proven(outcomes), false)
	p.note(&result, p.await(ctx, flows, change.cause.At))
	return result, err
}

// afterControl is the least time that a search gives traffic once the control Service has shown that the proxies keep up.
const afterControl = 3 * time.Second

// withoutLoad returns a history without the machine's load. A search saturates the machine itself, and would otherwise
// doubt all that it sees. A lead that the load did cause will not show again.
func withoutLoad(h *history.History) *history.History {
	bare := *h
	bare.Saturated = nil
	return &bare
}

// familiarIn returns those of a claim's streams that have been wrong in a familiar way for a moment, since the proxies
// had the step.
func (p *play) familiarIn(h *history.History, c claim, since time.Time) map[*stream]bool {
	const moment = 500 * time.Millisecond
	if p.familiar == nil || c.situation == controlFollows || h.Ended.Before(since.Add(moment)) {
		return nil
	}
	c.Deadline.Limit = since.Add(moment).Sub(c.Cause.At)
	familiar := map[*stream]bool{}
	for i, detail := range check.Provisional(h, c.Claim).Details {
		if s := c.streams[i]; detail.Verdict == check.Fail {
			familiar[s] = p.familiar(p.failure(c.Name, Symptom{c.title(), detail.Violation}, s))
		}
	}
	return familiar
}

func (p *play) failure(claim string, symptom Symptom, s *stream) Failure {
	known := deviationFor(p.drill.Recorder.Snapshot().Deviations, claim, s.client.Vantage, symptom.Violation)
	return Failure{Symptom: symptom, Service: s.service, Traits: p.world.Traits(s.service), Known: known.Link, Blocks: known.Blocks}
}

func (p *play) note(result *StepResult, outcomes []outcome) {
	for _, o := range outcomes {
		for i, detail := range o.Details {
			s := o.streams[i]
			if detail.Verdict == check.Inconclusive {
				result.Undecided = true
				continue
			}
			result.Familiar = result.Familiar || detail.Verdict == check.Skipped
			if s.service != controlName {
				result.Covered = append(append(result.Covered, o.situation), p.traits(s)...)
			}
			symptom := Symptom{o.title(), detail.Violation}
			seen := slices.ContainsFunc(result.Failures, func(other Failure) bool { return other.Symptom == symptom && other.Service == s.service })
			if detail.Verdict == check.Fail && !seen {
				result.Failures = append(result.Failures, p.failure(o.Claim.Name, symptom, s))
			}
			if detail.Verdict == check.Fail && !s.mayBeOld() && s.manner == fresh { // or each later step would wait out its deadline
				p.muted[s.path] = true
				s.spent = true
			}
		}
	}
	slices.Sort(result.Covered)
	result.Covered = slices.Compact(result.Covered)
}
