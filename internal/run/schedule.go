package run

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/check"
)

// order shuffles the scenarios, and splits those that can share the cluster from those that cannot.
func order(scenarios []Scenario, seed int64) (gentle, disruptive []Scenario) {
	shuffled := slices.Clone(scenarios)
	rand.New(rand.NewPCG(uint64(seed), 0)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for _, scenario := range shuffled {
		if scenario.Disruptive {
			disruptive = append(disruptive, scenario)
		} else {
			gentle = append(gentle, scenario)
		}
	}
	return gentle, disruptive
}

// playAll plays every round on the one cluster, for as long as that stays healthy.
func (r *run) playAll(ctx context.Context) {
	var broken error
	for i, next := range r.results.rounds {
		if ctx.Err() != nil {
			return
		}
		if r.Repeat > 1 {
			r.log.Printf("repeat %d of %d, seed %d", i+1, r.Repeat, next.Seed)
			next.Began = time.Now()
		}
		if broken == nil {
			broken = r.playRound(ctx, next)
		} else {
			r.leaveUnplayed(ctx, next, r.playable(), broken)
		}
	}
}

// playRound plays the gentle scenarios side by side, and then each disruptive one alone. An error means that one of
// those left the cluster broken.
func (r *run) playRound(ctx context.Context, in *round) (broken error) {
	gentle, disruptive := order(r.playable(), in.Seed)
	r.room(runtime.NumCPU()).playEach(ctx, gentle, func(scenario Scenario) { r.conclude(ctx, in, r.play(ctx, in, scenario)) })

	for i, scenario := range disruptive {
		if ctx.Err() != nil {
			break
		}
		result := r.play(ctx, in, scenario)
		err := r.provider.ProveHealthy(ctx)
		if err != nil && !result.Verdict.Blocks() {
			result.Conclude(check.Inconclusive, fmt.Sprintf("it did not leave the cluster proven healthy: %v", err))
			explainInterruption(ctx, &result)
			r.reportFailure(ctx)
		}
		r.conclude(ctx, in, result)
		if err != nil && ctx.Err() == nil {
			broken = fmt.Errorf("the cluster was not healthy after %s: %w", scenario.ID, err)
			r.leaveUnplayed(ctx, in, disruptive[i+1:], broken)
			break
		}
	}
	return broken
}

// leaveUnplayed is for a cluster that is still broken, on which any failure would be that of an earlier scenario.
func (r *run) leaveUnplayed(ctx context.Context, in *round, scenarios []Scenario, broken error) {
	for _, scenario := range scenarios {
		r.conclude(ctx, in, r.notRun(scenario, in, broken.Error()))
	}
}
