package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/drill/company"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/provider"
	"github.com/netdrill/netdrill/internal/report"
)

// neighbours is what a scenario knows of those that play beside it. At most one field is set.
type neighbours struct {
	// member is its place among those that share an outage.
	member company.Member
	// ended is closed when those have ended beside which it plays in the background.
	ended <-chan struct{}
}

// playBatch plays scenarios around one outage, and returns their results in the same order.
func (r *run) playBatch(ctx context.Context, in *round, scenarios batch) []report.Scenario {
	if len(scenarios) == 1 {
		return []report.Scenario{r.play(ctx, in, scenarios[0], neighbours{})}
	}
	r.log.Printf("%d scenarios watch one node's loss: %s", len(scenarios), strings.Join(IDs(scenarios), ", "))
	group := company.NewGroup(IDs(scenarios)...)
	results := make([]report.Scenario, len(scenarios))
	var playing sync.WaitGroup
	for i, scenario := range scenarios {
		playing.Go(func() {
			defer group.Leave(scenario.ID)
			results[i] = r.play(ctx, in, scenario, neighbours{member: group.Member(scenario.ID)})
			results[i].SharedWith = slices.Delete(IDs(scenarios), i, i+1)
		})
	}
	playing.Wait()
	return results
}

// play runs one scenario, in a process of its own if it is a spec, and judges the history that it leaves.
func (r *run) play(ctx context.Context, in *round, scenario Scenario, beside neighbours) report.Scenario {
	began := time.Now()
	r.forecast.begin(scenario.ID, began)
	r.log.Printf("%s: %s", scenario.ID, scenario.Summary)
	var playErr error
	if scenario.Program != nil {
		playErr = r.perform(ctx, in, scenario)
	} else {
		playErr = r.spawn(ctx, in, scenario.ID, beside)
	}
	result := r.judge(ctx, in, scenario, playErr)
	explainInterruption(ctx, &result)
	if result.Verdict.Blocks() {
		r.reportFailure(ctx)
		if lost, is := errors.AsType[provider.LostError](context.Cause(ctx)); is { // and the nodes with it, perhaps
			result = r.notRun(scenario, in, "")
			result.Conclude(check.Inconclusive, lost.Error())
		}
	}
	result.PointToEvidence()
	result.Seconds = report.Seconds(time.Since(began))
	return result
}

// judge returns the result of a scenario that has been played. playErr is that of its program or its process.
func (r *run) judge(ctx context.Context, in *round, scenario Scenario, playErr error) report.Scenario {
	result := r.notRun(scenario, in, "")
	log := in.folder.Log(scenario.ID)
	h, err := history.Load(in.folder.History(scenario.ID))
	switch {
	case err != nil && ctx.Err() != nil:
		result.Conclude(check.Inconclusive, "the run was interrupted")
	case err != nil && scenario.Program != nil:
		result.Conclude(check.Inconclusive, cmp.Or(playErr, err).Error())
	case err != nil:
		result.Conclude(check.Inconclusive, fmt.Sprintf("its process left no history (%v); see %s", cmp.Or(playErr, err), log))
	default:
		result.Judge(h)
	}
	if (result.Verdict == check.Pass || result.Verdict == check.KnownDeviation) && playErr != nil {
		result.Conclude(check.Inconclusive, fmt.Sprintf("its history passes, but its process did not (%v); see %s", playErr, log))
	}
	return result
}

// conclude shows and records a scenario's result.
func (r *run) conclude(ctx context.Context, in *round, result report.Scenario) {
	line := fmt.Sprintf("%s: %s in %.0fs", result.ID, strings.ToUpper(string(result.Verdict)), result.Seconds)
	if progress := r.forecast.end(result.ID, time.Now()); progress != "" && ctx.Err() == nil {
		line += " (" + progress + ")"
	}
	r.log.Printf("%s", line)
	r.results.record(in, result)
	r.failFast(ctx, result)
}

// reportFailure tells the provider that a scenario did not pass, and ends the run if that finds worse.
func (r *run) reportFailure(ctx context.Context) {
	if err := r.provider.Failed(ctx); err != nil {
		r.abort(err)
	}
}
