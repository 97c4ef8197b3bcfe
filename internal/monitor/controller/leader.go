package controller

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/monitor/health"
	"github.com/netdrill/netdrill/internal/monitor/round"
)

const (
	// timePerAgent lengthens the rounds of a very large cluster, so that its one backend gets under 5,000 probes a second.
	timePerAgent = 15 * time.Millisecond
	// betweenRounds is left free of probes, for the reports and the next move.
	betweenRounds = time.Second
	startPoll     = 250 * time.Millisecond
)

// leader plays the rounds.
type leader struct {
	settings Settings
	client   kubernetes.Interface
	api      *apiObserver
	view     view
	canary   *canary
	agents   agentClient
	tracker  *health.Tracker
	totals   *health.Totals
}

func (l leader) run(ctx context.Context) {
	// Just after an install, a first round without some pods would only put off their first verdict. It starts either way.
	_ = wait.PollUntilContextTimeout(ctx, startPoll, l.settings.Interval.Duration, true, func(context.Context) (bool, error) {
		awaited := func(m member) bool { return m.lacking != "" && m.Ready && m.Excuse != health.Excluded }
		return len(l.view.backends()) > 0 && !slices.ContainsFunc(l.members(), awaited), nil
	})
	for ctx.Err() == nil {
		next := l.play(ctx)
		select {
		case <-ctx.Done():
		case <-time.After(time.Until(next)):
		}
	}
}

// members returns the nodes as they are now, and tells the tracker of them.
func (l leader) members() []member {
	members := l.view.members(l.settings, time.Now())
	nodes := make([]health.Node, len(members))
	for i, m := range members {
		nodes[i] = m.Node
	}
	for _, gone := range l.tracker.SetNodes(nodes) {
		l.totals.Forget(gone)
	}
	return members
}

// play plays one round, and returns when the next is due.
func (l leader) play(ctx context.Context) (next time.Time) {
	members := l.members()
	agents := 0
	for _, m := range members {
		agents += len(m.agents)
	}
	played := health.Round{Began: time.Now(), Length: max(l.settings.Interval.Duration, time.Duration(agents)*timePerAgent)}
	next = played.Began.Add(played.Length)

	plan := round.Plan{Deadline: l.settings.Deadline.Duration}
	plan.Watched, played.Watched = FindWatched(ctx, l.client, l.settings.Watch)
	var err error
	plan.Canary, played.Stopped, err = l.moveCanary(ctx)
	plan.Began = time.Now()
	plan.Ends = plan.Began.Add(played.Length - betweenRounds)
	if err != nil {
		played.Why = err.Error()
		slog.Warn("the canary did not move", "part", played.Stopped, "why", err)
	} else {
		played.Began = plan.Began
	}

	var work sync.WaitGroup
	work.Go(func() { l.tidy(ctx, plan) })
	results := make([]round.Result, len(members))
	for i, m := range members {
		work.Go(func() { results[i] = l.examine(ctx, plan, m) })
	}
	work.Wait()
	if ctx.Err() != nil {
		return next
	}

	played.Ended = plan.Ends
	played.APIRecovering = l.api.recovering()
	played.Results = make(map[string]round.Result, len(members))
	held := l.held(plan)
	for i, result := range results {
		if !held {
			result = result.WithoutCanary()
		}
		played.Results[members[i].Name] = result
		l.totals.Add(members[i].Name, result)
	}
	l.members() // a node may have come by an excuse meanwhile
	l.tracker.Finish(played)
	return next
}

// moveCanary returns the canary's new state once the EndpointSlices show it, or else the part that stopped it.
func (l leader) moveCanary(ctx context.Context) (*round.Canary, health.Part, error) {
	backends := l.view.backends()
	if len(backends) == 0 {
		return nil, health.Backends, errors.New("none of the monitor's backends is ready")
	}
	ctx, cancel := context.WithTimeout(ctx, l.settings.Interval.Duration)
	defer cancel()
	began := time.Now()
	moved, err := l.canary.move(ctx, backends)
	if err != nil {
		return nil, health.API, err
	}
	if err := l.canary.awaitSlices(ctx, moved); err != nil {
		return nil, health.Endpoints, err
	}
	l.totals.AddMove(time.Since(began))
	return &moved, "", nil
}

func (l leader) tidy(ctx context.Context, plan round.Plan) {
	ctx, cancel := context.WithDeadline(ctx, plan.Ends)
	defer cancel()
	var err error
	if plan.Canary == nil {
		err = l.canary.tidy(ctx, nil) // a cluster in trouble is no place to replace a pod
	} else {
		err = l.canary.tidy(ctx, l.view.backends(), plan.Canary.Headless.Name)
	}
	if err != nil {
		slog.Warn("could not remove what earlier rounds made", "why", err)
	}
}

// held reports whether the canary has stayed as it was planned. A drain may take its backend at any time.
func (l leader) held(plan round.Plan) bool {
	return plan.Canary != nil && l.view.undisturbed(plan.Canary.Backend)
}

func (l leader) examine(ctx context.Context, plan round.Plan, m member) round.Result {
	results := make([]round.Result, len(m.agents))
	var work sync.WaitGroup
	for i, agent := range m.agents {
		work.Go(func() {
			var err error
			results[i], err = l.drill(ctx, plan, agent)
			if err != nil {
				results[i].Silence = agent.Name + " cannot be heard: " + err.Error()
			}
		})
	}
	work.Wait()
	return round.Merge(append(results, round.Result{Silence: m.lacking})...)
}

// drill plays an agent's part. A node that is behind reports early as well, so that it is named without waiting for the rest.
func (l leader) drill(ctx context.Context, plan round.Plan, agent model.Pod) (round.Result, error) {
	drill := plan.For(agent)
	address := netip.AddrPortFrom(agent.MainAddress(), AgentPort)
	staleAt, behind := l.tracker.StaleAt(agent.Node)
	if early, worthwhile := plan.Glance(staleAt); behind && worthwhile {
		if err := l.agents.play(ctx, address, drill, early); err != nil {
			return round.Result{}, err
		}
		if l.held(plan) && !l.api.recovering() {
			l.tracker.Glance(agent.Node, drill.Judge(), early)
		}
	}
	if err := l.agents.play(ctx, address, drill, plan.Ends); err != nil {
		return round.Result{}, err
	}
	return drill.Judge(), nil
}
