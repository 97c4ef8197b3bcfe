package runner

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/health"
	"github.com/netdrill/netdrill/internal/report"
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

// playAll plays the gentle scenarios side by side, and then each disruptive one alone.
func (r *run) playAll(ctx context.Context) {
	gentle, disruptive := order(r.playable(), r.Seed)
	var playing errgroup.Group
	playing.SetLimit(r.Parallel)
	for _, scenario := range gentle {
		playing.Go(func() error {
			if ctx.Err() == nil {
				r.conclude(r.play(ctx, scenario))
			}
			return nil
		})
	}
	_ = playing.Wait() // none returns an error

	for i, scenario := range disruptive {
		if ctx.Err() != nil {
			return
		}
		result := r.play(ctx, scenario)
		err := health.Prove(ctx, r.cluster)
		if err != nil && !result.Verdict.Blocks() {
			result.Verdict, result.Reason = check.Inconclusive, fmt.Sprintf("it did not leave the cluster proven healthy: %v", err)
		}
		r.conclude(result)
		if err != nil && ctx.Err() == nil {
			// On a cluster that is still broken, later failures would be this one's echoes.
			for _, later := range disruptive[i+1:] {
				r.conclude(notRun(later, fmt.Sprintf("the cluster was not healthy after %s: %v", scenario.ID, err)))
			}
			return
		}
	}
}

func (r *run) conclude(result report.Scenario) {
	r.log.Printf("%s: %s in %.0fs", result.ID, strings.ToUpper(string(result.Verdict)), result.Seconds)
	r.results.record(result)
}
