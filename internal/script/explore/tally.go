package explore

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/script"
	"github.com/netdrill/netdrill/internal/script/replay"
)

// tally counts what a search has done. It is safe for concurrent use while that goes on.
type tally struct {
	mu          sync.Mutex
	scripts     int
	brokenOff   int
	steps       int
	judged      int
	bursts      int
	restarts    int
	familiar    int
	refusals    int
	shrinkSteps int
	covered     map[string]int
	took        time.Duration
}

func (t *tally) step(result replay.StepResult) {
	t.mu.Lock()
	defer t.mu.Unlock()
	count := func(counter *int, applies bool) {
		if applies {
			*counter++
		}
	}
	t.steps++
	t.refusals += len(result.Refusals)
	count(&t.judged, !result.Undecided)
	count(&t.familiar, result.Familiar)
	count(&t.bursts, len(result.Played.Actions) > 1)
	count(&t.restarts, slices.ContainsFunc(result.Played.Faults(), func(f script.Fault) bool { return f.Name == fault.RestartProxyName }))
	if t.covered == nil {
		t.covered = map[string]int{}
	}
	for _, what := range result.Covered {
		t.covered[what]++
	}
}

func (t *tally) shrinkStep() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.shrinkSteps++
}

// script counts a script that has ended, and returns how many have broken off.
func (t *tally) script(err error) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.scripts++
	if err != nil {
		t.brokenOff++
	}
	return t.brokenOff
}

func (t *tally) coverage() (table []history.Observation) {
	for _, what := range slices.Concat(replay.Situations(), replay.Traits()) {
		table = append(table, history.Observation{Table: "What the search covered", Row: what, Column: "Steps", Text: fmt.Sprint(t.covered[what])})
	}
	return table
}

func (e *exploration) summary() (table []history.Observation) {
	t := &e.tally
	for _, row := range []struct {
		name  string
		count int
	}{
		{"scripts", t.scripts},
		{"scripts that broke off", t.brokenOff},
		{"steps", t.steps},
		{"steps a minute", int(float64(t.steps) / t.took.Minutes())},
		{"steps that were bursts", t.bursts},
		{"steps that restarted a proxy", t.restarts},
		{"steps that seemed to show a finding again", t.familiar},
		{"steps left undecided", t.steps - t.judged},
		{"writes that the API server refused", t.refusals},
		{"further steps to shrink findings", t.shrinkSteps},
		{"leads that did not show again", len(e.triage.unrepeated)},
		{"leads that were not followed", len(e.triage.unfollowed)},
	} {
		table = append(table, history.Observation{Table: fmt.Sprint("The search, with seed ", e.handle.Seed), Row: row.name, Column: "Count", Text: fmt.Sprint(row.count)})
	}
	return table
}
