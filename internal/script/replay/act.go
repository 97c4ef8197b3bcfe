package replay

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/base/clock"
	"github.com/netdrill/netdrill/internal/script"
)

// change is a step that has been carried out.
type change struct {
	cause    history.Moment
	deadline history.Deadline
	played   script.Step
	// refusals are the actions that the API server would not have.
	refusals []error
	// before is the state that it began in.
	before model.State
	// interim are the states that the cluster may have passed through on its way.
	interim []model.State
}

// passThrough notes the state after an action, and the same with the pods of before the step, as kubelet reports late.
func (c *change) passThrough(state model.State) {
	lagging := state
	lagging.Pods = c.before.Pods
	c.interim = append(c.interim, state, lagging)
}

// transient returns the pods that were, at some time in the step, not as it leaves them.
func (c *change) transient(final model.State) (pods model.Pods) {
	for _, state := range c.interim {
		for _, pod := range state.Pods {
			if !slices.ContainsFunc(final.Pods, pod.Unchanged) && !pods.Has(pod.UID) {
				pods = append(pods, pod)
			}
		}
	}
	return pods
}

func (c *change) allow(deadline history.Deadline) {
	if deadline.Limit > c.deadline.Limit {
		c.deadline = deadline
	}
}

// takeTurn waits until a step may be played, and returns what ends its turn.
func (p *Player) takeTurn(step script.Step) func() {
	if script.Has[script.Inject](step) {
		p.turn.Lock()
		return p.turn.Unlock
	}
	p.turn.RLock()
	return p.turn.RUnlock
}

// beginChange ends what was claimed until now.
func (p *play) beginChange(what string) change {
	c := change{cause: history.Moment{What: what, Began: history.Now()}, deadline: p.cluster.Profile.Deadlines().Programming, before: p.state()}
	c.cause.At = c.cause.Began
	p.drill.Recorder.EndClaims(c.cause.Began)
	p.stop(func(s *stream) bool { return s.spent })
	p.share(nil, nil, p.streams)
	return c
}

// act carries out a step. Its cause takes effect when the last of its actions does.
func (p *play) act(ctx context.Context, step script.Step) (change, error) {
	p.number++
	p.stage = fmt.Sprint("step ", p.number)
	c := p.beginChange(step.String())
	for _, action := range step.Actions {
		err := p.do(ctx, action, &c)
		if isRefusal(err) {
			c.refusals = append(c.refusals, fmt.Errorf("the API server refused %s: %w", action, err))
			continue
		}
		if err == nil {
			err = p.world.Do(action)
		}
		if err != nil {
			return c, fmt.Errorf("%s: %w", action, err)
		}
		c.played.Actions = append(c.played.Actions, action)
		state := p.state()
		c.passThrough(state)
		p.recordServices(state)
	}
	if err := p.awaitMomentary(ctx); err != nil {
		return c, err
	}
	err := p.endChange(ctx, &c)
	return c, err
}

// endChange waits until a change has taken effect in the API.
func (p *play) endChange(ctx context.Context, c *change) (err error) {
	c.cause.At, err = p.awaitBackends(ctx)
	if err != nil {
		return err
	}
	p.judged = nil
	p.recordServices(p.state())
	p.noteUnplaced()
	p.noteStale(*c)
	maps.DeleteFunc(p.selected, func(name script.Ref, _ bool) bool { return p.services[name] == nil })
	return p.readAbandoned(ctx)
}

// isRefusal reports whether the API server would not have a write, and is itself in order.
func isRefusal(err error) bool {
	// It words this one as a fault of its own, when a node port that an update keeps meets one that the update names.
	return apierrors.IsInvalid(err) || apierrors.IsNotFound(err) || err != nil && strings.HasPrefix(err.Error(), "duplicate nodePort")
}

// setsReadiness reports whether a step says whether a backend is ready.
func setsReadiness(step script.Step, backend script.Ref) bool {
	return slices.ContainsFunc(step.Actions, func(action script.Action) bool {
		switch a := action.(type) {
		case script.Start:
			return a.Backend.Ref() == backend
		case script.SetReady:
			return a.Backend == backend
		default:
			return false
		}
	})
}

// do carries out an action, and gives the change any more time that it needs.
func (p *play) do(ctx context.Context, action script.Action, c *change) error {
	deadlines := p.cluster.Profile.Deadlines()
	switch a := action.(type) {
	case script.Inject:
		if a.Fault.Reach() == fault.ItsNode {
			c.allow(deadlines.NodeLoss)
		}
		return p.inject(ctx, a.Fault)
	case script.Heal:
		c.allow(a.Fault.Recovery(deadlines))
		return p.heal(ctx, a.Fault)
	default:
		p.drill.Act(action.String())
		return p.write(ctx, action, c.played)
	}
}

// write carries out an action on the API's objects, after some others of its step.
func (p *play) write(ctx context.Context, action script.Action, earlier script.Step) error {
	switch a := action.(type) {
	case script.Start:
		return p.start(ctx, a.Backend)
	case script.SetReady:
		// A change that is undone before kubelet reports it would seem complete, and then come after the step.
		if setsReadiness(earlier, a.Backend) {
			if _, err := p.awaitBackends(ctx); err != nil {
				return err
			}
		}
		return p.setReady(ctx, a.Backend, a.Ready)
	case script.Terminate:
		return p.terminate(ctx, a.Backend)
	case script.Remove:
		return p.remove(ctx, a.Backend)
	case script.Fail:
		return p.fail(ctx, a.Backend)
	case script.LabelBackend:
		return p.labelBackend(ctx, a.Backend, a.Labels)
	case script.LabelNode:
		return p.labelNode(ctx, a)
	case script.ApplyWorkload:
		return p.applyWorkload(ctx, a.Workload)
	case script.DeleteWorkload:
		return p.deleteWorkload(ctx, a.Workload)
	case script.ApplyEndpoints:
		return p.applyEndpoints(ctx, a.Endpoints)
	case script.DeleteEndpoints:
		return discard(ctx, p, p.endpoints, a.Endpoints)
	case script.ApplyPolicy:
		return p.applyPolicy(ctx, a.Policy)
	case script.DeletePolicy:
		return discard(ctx, p, p.policies, a.Policy)
	case script.Run:
		return p.run(ctx, a)
	case script.Wait:
		return clock.Wait(ctx, a.For)
	case script.ApplyService:
		return p.applyService(ctx, a.Service)
	case script.DeleteService:
		return p.deleteService(ctx, a.Service)
	case script.ApplySlice:
		return p.applySlice(ctx, a.Slice)
	case script.DeleteSlice:
		return discard(ctx, p, p.slices, a.Slice)
	case script.ApplyNamespace:
		return p.applyNamespace(ctx, a)
	case script.DeleteNamespace:
		return p.deleteNamespace(ctx, a.Name)
	default:
		return fmt.Errorf("a %T cannot be played", action)
	}
}
