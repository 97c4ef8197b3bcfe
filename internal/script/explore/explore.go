// Package explore searches for bugs that nobody has written down. It plays generated scripts side by side, in haste;
// shrinks what they show; and then replays each finding alone, to the standard of a scenario.
package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/script"
	"github.com/netdrill/netdrill/internal/script/replay"
)

const (
	searchID = "explore/search"
	// shrinkers is how many findings are shrunk at once beside the search. When that ends, more take its place.
	shrinkers = 2
	// leastAllowance is the time that shrinking gets after even a short search.
	leastAllowance = 3 * time.Minute
	// mostMishaps is how many scripts may break off before the cluster is taken to be beyond use.
	mostMishaps = 10
)

// The folders, below the seed's own, in which scripts are saved.
const generatedDir, findingsDir, leadsDir = "generated", "findings", "leads"

// Options say how much to search.
type Options struct {
	For      time.Duration
	Parallel int
}

// Scenarios returns the search, which adds a scenario to the run for each finding.
func (o Options) Scenarios(p profile.Profile) ([]run.Scenario, error) {
	const mostAtOnce = 16 // each has a few of the cluster's spare addresses
	if o.For <= 0 {
		return nil, fmt.Errorf("--for must be more than 0, not %s", o.For)
	}
	if o.Parallel < 1 || o.Parallel > mostAtOnce {
		return nil, fmt.Errorf("--parallel must be from 1 to %d, not %d", mostAtOnce, o.Parallel)
	}
	search := run.Scenario{ID: searchID, Summary: "searches for bugs, and leaves a plain Service working", Disruptive: true, Program: &run.Program{Play: o.explore}}
	return []run.Scenario{search}, replay.CheckDeviations(p)
}

type exploration struct {
	Options

	stage   run.Handle
	profile profile.Profile
	player  *replay.Player
	// slots are for all that plays. A known deviation needs one of spare too, so that it keeps no news waiting.
	slots, spare *semaphore.Weighted
	triage       *triage
	tally        tally
}

func (o Options) explore(ctx context.Context, stage run.Handle) (*history.History, error) {
	player, err := replay.NewPlayer(ctx, stage.Cluster)
	if err != nil {
		return nil, err
	}
	defer player.Close()
	e := &exploration{
		Options: o, stage: stage, profile: stage.Cluster.Profile, player: player,
		slots: semaphore.NewWeighted(int64(o.Parallel + shrinkers)), spare: semaphore.NewWeighted(int64(o.Parallel + shrinkers - 1)),
	}
	e.triage = newTriage(e.follow)
	for _, dir := range []string{generatedDir, findingsDir, leadsDir} {
		if err := os.RemoveAll(e.file(dir)); err != nil {
			return nil, err
		}
	}

	searchErr := stage.Log.Step("search for "+o.For.String(), func() error { return e.search(ctx) })
	_ = stage.Log.Step("follow the remaining leads", func() error { e.triage.finish(ctx, max(o.For/2, leastAllowance)); return nil })
	findings, err := e.confirm(ctx)
	if err := errors.Join(searchErr, err, e.saveLeads(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	if e.tally.judged == 0 && len(findings) == 0 {
		return nil, errors.New("the search judged no step; give it longer, or a machine with less to do")
	}
	h, _ := player.Replay(ctx, replay.Request{ID: searchID, Script: plainScript(e.profile), EvidenceDir: stage.Folder.Evidence(searchID), Log: func(string, ...any) {}})
	h.Observations = slices.Concat(e.tally.coverage(), e.summary(), findings)
	return h, nil
}

func (e *exploration) search(ctx context.Context) error {
	if err := e.spare.Acquire(ctx, int64(e.Parallel)); err != nil {
		return err
	}
	defer e.spare.Release(int64(e.Parallel))
	began := time.Now()
	inTime := func() bool { return time.Since(began) < e.For }
	failures := make([]error, e.Parallel)
	var next atomic.Int64
	var lanes sync.WaitGroup
	for lane := range e.Parallel {
		lanes.Go(func() {
			if failures[lane] = e.slots.Acquire(ctx, 1); failures[lane] != nil {
				return
			}
			defer e.slots.Release(1)
			for inTime() && ctx.Err() == nil && failures[lane] == nil {
				failures[lane] = e.play(ctx, int(next.Add(1)), inTime)
			}
		})
	}
	lanes.Wait()
	e.tally.took = time.Since(began)
	return cmp.Or(failures...)
}

// play searches with one generated script. An error ends the search.
func (e *exploration) play(ctx context.Context, index int, inTime func() bool) error {
	generated := generate(e.stage.Seed, index, e.profile)
	if _, err := e.save(generated.script, generatedDir, fmt.Sprint(index), fmt.Sprintf("Script %d of seed %d.", index, e.stage.Seed)); err != nil {
		return err
	}
	generated.lookout.Familiar = e.triage.familiar
	err := e.watch(ctx, generated, func(glimpse replay.StepResult, leads []lead) bool {
		e.tally.step(glimpse)
		for _, l := range leads {
			l.index = index
			e.stage.Log.Printf("  script %d, step %d: %s", index, len(l.script.Steps), l.Symptom)
			e.triage.add(ctx, l)
		}
		return inTime()
	})
	if err != nil && ctx.Err() == nil {
		e.stage.Log.Printf("  script %d broke off: %v", index, err)
	}
	if e.tally.script(err) > mostMishaps {
		return fmt.Errorf("over %d scripts broke off; the last: %w", mostMishaps, err)
	}
	return nil
}

// watch plays a trial, and shows visit each step with the leads that it gave.
func (e *exploration) watch(ctx context.Context, t trial, visit func(replay.StepResult, []lead) bool) error {
	played := t
	played.script.Steps = nil
	return e.player.Search(ctx, t.script, t.lookout, func(glimpse replay.StepResult) bool {
		played.script.Steps = append(slices.Clip(played.script.Steps), glimpse.Played)
		var leads []lead
		for _, sighting := range glimpse.Failures {
			if world, err := played.script.After(len(played.script.Steps), e.profile); err == nil && sighting.Symptom.OfControl() {
				sighting = suspected(sighting, world, glimpse.Played)
			}
			leads = append(leads, lead{Failure: sighting, trial: played, seen: time.Now()})
		}
		return visit(glimpse, leads)
	})
}

// follow shrinks a lead, if it shows again.
func (e *exploration) follow(ctx context.Context, l lead) (lead, bool) {
	if l.Known != "" {
		if e.spare.Acquire(ctx, 1) != nil {
			return l, false
		}
		defer e.spare.Release(1)
	}
	if e.slots.Acquire(ctx, 1) != nil {
		return l, false
	}
	defer e.slots.Release(1)
	least := l
	s := shrinker{profile: e.profile, late: e.triage.late.Load, cursory: l.cursory, shows: func(candidate script.Script) bool {
		t := l.trial
		t.script = candidate
		shown, disturbed := e.look(ctx, t, l.Symptom)
		if shown == nil && disturbed { // by a load or another script, which says nothing of this one
			shown, _ = e.look(ctx, t, l.Symptom)
		}
		if shown != nil {
			least.Failure, least.trial = shown.Failure, shown.trial
		}
		return shown != nil
	}}
	if !s.shrink(l.script, l.Service) {
		e.stage.Log.Printf("  script %d: %s did not show again", l.index, l.Symptom)
		return l, false
	}
	e.stage.Log.Printf("  script %d: %s shrunk from %d steps to %d, in %d tries", l.index, l.Symptom, len(l.script.Steps), len(least.script.Steps), len(s.tried))
	return least, true
}

// look plays a trial until it shows a symptom.
func (e *exploration) look(ctx context.Context, t trial, symptom replay.Symptom) (shown *lead, disturbed bool) {
	t.lookout.Familiar = func(other replay.Failure) bool { return other.Symptom != symptom }
	err := e.watch(ctx, t, func(glimpse replay.StepResult, leads []lead) bool {
		e.tally.retrace()
		for _, l := range leads {
			if disturbed = disturbed || l.Symptom.OfControl(); l.Symptom == symptom {
				shown = &l
			}
		}
		disturbed = disturbed || glimpse.Undecided
		return shown == nil
	})
	return shown, disturbed || err != nil
}

func (e *exploration) file(elements ...string) string {
	return filepath.Join(e.stage.Folder.File(fmt.Sprint("seed-", e.stage.Seed)), filepath.Join(elements...))
}

func (e *exploration) save(s script.Script, dir, name, comment string) (file string, err error) {
	s.AllowNoAnswers = true // shrinking takes away the backends that a bug does not need
	text, err := s.Marshal(e.profile, comment)
	if file = e.file(dir, name+".yaml"); err == nil {
		err = atomicfile.Write(file, text)
	}
	return file, err
}
