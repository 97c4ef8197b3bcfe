package run

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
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

// playRound plays those whose turn is first, then the gentle scenarios side by side, each batch of disruptive ones alone, and those
// whose turn is last. An error means that one of them left the cluster broken.
func (r *run) playRound(ctx context.Context, in *round) (broken error) {
	turns := map[Turn][]Scenario{}
	for _, scenario := range r.playable() {
		turns[scenario.Turn] = append(turns[scenario.Turn], scenario)
	}
	if err := r.playInOrder(ctx, in, batchesOf(turns[First], false)); err != nil {
		r.leaveUnplayed(ctx, in, slices.Concat(turns[Shuffled], turns[Last]), err)
		return err
	}
	gentle, disruptive := order(turns[Shuffled], in.Seed)
	r.playGentle(ctx, in, gentle)
	return r.playInOrder(ctx, in, slices.Concat(batchesOf(disruptive, r.room.sharesOutages), batchesOf(turns[Last], false)))
}

// playInOrder plays one batch at a time, until one leaves the cluster broken.
func (r *run) playInOrder(ctx context.Context, in *round, batches []batch) (broken error) {
	for i, scenarios := range batches {
		if ctx.Err() != nil {
			break
		}
		if !scenarios[0].Disruptive {
			r.conclude(ctx, in, r.play(ctx, in, scenarios[0], neighbours{}))
		} else if err := r.disrupt(ctx, in, scenarios); err != nil && ctx.Err() == nil {
			broken = fmt.Errorf("the cluster was not healthy after %s: %w", strings.Join(IDs(scenarios), ", "), err)
			r.leaveUnplayed(ctx, in, slices.Concat(batches[i+1:]...), broken)
			break
		}
	}
	return broken
}

// playGentle starts the background scenarios at once, and tells them when the others have ended. The heavy ones follow,
// one at a time.
func (r *run) playGentle(ctx context.Context, in *round, scenarios []Scenario) {
	othersEnded := make(chan struct{})
	var background sync.WaitGroup
	var others, heavy []Scenario
	room := r.room
	for _, scenario := range scenarios {
		switch {
		case scenario.Heavy:
			heavy = append(heavy, scenario)
		case scenario.Background:
			room = r.room.besideBackground()
			background.Go(func() { r.conclude(ctx, in, r.play(ctx, in, scenario, neighbours{ended: othersEnded})) })
		default:
			others = append(others, scenario)
		}
	}
	play := func(scenario Scenario) { r.conclude(ctx, in, r.play(ctx, in, scenario, neighbours{})) }
	room.playEach(ctx, others, play)
	close(othersEnded)
	background.Wait()
	roomFor(1).playEach(ctx, heavy, play)
}

// disrupt plays a batch of disruptive scenarios, and returns an error unless the cluster is proven healthy afterwards.
func (r *run) disrupt(ctx context.Context, in *round, scenarios batch) error {
	results := r.playBatch(ctx, in, scenarios)
	err := r.provider.ProveHealthy(ctx)
	for _, result := range results {
		if err != nil && !result.Verdict.Blocks() {
			result.Conclude(check.Inconclusive, fmt.Sprintf("it did not leave the cluster proven healthy: %v", err))
			explainInterruption(ctx, &result)
			r.reportFailure(ctx)
		}
		r.conclude(ctx, in, result)
	}
	return err
}

// leaveUnplayed is for a cluster that is still broken, on which any failure would be that of an earlier scenario.
func (r *run) leaveUnplayed(ctx context.Context, in *round, scenarios []Scenario, broken error) {
	for _, scenario := range scenarios {
		r.conclude(ctx, in, r.notRun(scenario, in, broken.Error()))
	}
}
