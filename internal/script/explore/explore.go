// Package explore searches for bugs that nobody has written down. It plays generated scripts side by side, quickly;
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
	// mostBrokenOff is how many scripts may break off before the cluster is taken to be beyond use.
	mostBrokenOff = 10
)

// The folders, below the seed's own, in which scripts are saved.
const (
	generatedDir = "generated"
	findingsDir  = "findings"
	leadsDir     = "leads"
)

// Options say how much to search.
type Options struct {
	// For is how long it all takes, with shrinking and confirming.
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

	handle  run.Handle
	profile profile.Profile
	player  *replay.Player
	// slots limits how many scripts play at once.
	slots *semaphore.Weighted
	// spare has one place fewer than slots. The search and the shrinking of known deviations take from both, so that a
	// slot is always left for a new bug.
	spare    *semaphore.Weighted
	triage   *triage
	schedule schedule
	tally    tally
	// failed means that a finding has been confirmed.
	failed bool
}

func (o Options) explore(ctx context.Context, handle run.Handle) (*history.History, error) {
	player, err := replay.NewPlayer(ctx, handle.Cluster)
	if err != nil {
		return nil, err
	}
	defer player.Close()
	e := &exploration{
		Options:  o,
		handle:   handle,
		profile:  handle.Cluster.Profile,
		player:   player,
		schedule: schedule{time.Now(), o.For},
		slots:    semaphore.NewWeighted(int64(o.Parallel + shrinkers)),
		spare:    semaphore.NewWeighted(int64(o.Parallel + shrinkers - 1)),
	}
	e.triage = newTriage(e.shrinkLead)
	for _, dir := range []string{generatedDir, findingsDir, leadsDir} {
		if err := os.RemoveAll(e.file(dir)); err != nil {
			return nil, err
		}
	}

	searchErr := handle.Log.Step("search", func() error { return e.search(ctx) })
	_ = handle.Log.Step("follow the remaining leads", func() error {
		news, _ := e.triage.outstanding()
		e.triage.finish(ctx, e.schedule.shrinkingEnds(news))
		return nil
	})
	findings, err := e.confirm(ctx)
	if err := errors.Join(searchErr, err, e.saveLeads(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	if e.tally.judged == 0 && len(findings) == 0 {
		return nil, errors.New("the search judged no step; give it longer, or a machine with less to do")
	}
	h, _ := player.Replay(ctx, replay.Request{ID: searchID, Script: plainScript(e.profile), EvidenceDir: handle.Folder.Evidence(searchID), Log: func(string, ...any) {}})
	h.Observations = slices.Concat(e.tally.coverage(), e.summary(), findings)
	return h, nil
}

func (e *exploration) search(ctx context.Context) error {
	if err := e.spare.Acquire(ctx, int64(e.Parallel)); err != nil {
		return err
	}
	defer e.spare.Release(int64(e.Parallel))
	began := time.Now()
	inTime := func() bool { return time.Now().Before(e.schedule.searchEnds(e.triage.outstanding())) }
	errs := make([]error, e.Parallel)
	var next atomic.Int64
	var workers sync.WaitGroup
	for worker := range e.Parallel {
		workers.Go(func() {
			errs[worker] = e.slots.Acquire(ctx, 1)
			if errs[worker] != nil {
				return
			}
			defer e.slots.Release(1)
			for inTime() && ctx.Err() == nil && errs[worker] == nil {
				errs[worker] = e.play(ctx, int(next.Add(1)), inTime)
			}
		})
	}
	workers.Wait()
	e.tally.took = time.Since(began)
	return cmp.Or(errs...)
}

// play searches with one generated script. An error ends the search.
func (e *exploration) play(ctx context.Context, index int, inTime func() bool) error {
	generated := generate(e.handle.Seed, index, e.profile)
	if _, err := e.save(generated.script, generatedDir, fmt.Sprint(index), fmt.Sprintf("Script %d of seed %d.", index, e.handle.Seed)); err != nil {
		return err
	}
	generated.options.Familiar = e.triage.familiar
	err := e.watch(ctx, generated, func(result replay.StepResult, leads []lead) bool {
		e.tally.step(result)
		for _, l := range leads {
			l.index = index
			e.handle.Log.Printf("  script %d, step %d: %s", index, len(l.script.Steps), l.Symptom)
			e.triage.add(ctx, l)
		}
		return inTime()
	})
	if err != nil && ctx.Err() == nil {
		e.handle.Log.Printf("  script %d broke off: %v", index, err)
	}
	if e.tally.script(err) > mostBrokenOff {
		return fmt.Errorf("over %d scripts broke off; the last: %w", mostBrokenOff, err)
	}
	return nil
}

// watch plays a trial, and shows visit each step with the leads that it gave.
func (e *exploration) watch(ctx context.Context, t trial, visit func(replay.StepResult, []lead) bool) error {
	played := t
	played.script.Steps = nil
	return e.player.Search(ctx, t.script, t.options, func(result replay.StepResult) bool {
		played.script.Steps = append(slices.Clip(played.script.Steps), result.Played)
		var leads []lead
		for _, failure := range result.Failures {
			if world, err := played.script.After(len(played.script.Steps), e.profile); err == nil && failure.Symptom.OfControl() {
				failure = withAllTraits(failure, world, result.Played)
			}
			leads = append(leads, lead{Failure: failure, trial: played, seen: time.Now()})
		}
		return visit(result, leads)
	})
}

// shrinkLead shrinks a lead, if it shows again.
func (e *exploration) shrinkLead(ctx context.Context, l lead) (lead, bool) {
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
		shown, disturbed := e.playUntil(ctx, t, l.Symptom)
		if shown == nil && disturbed { // load or another script disturbed the try, so it says nothing of the candidate
			shown, _ = e.playUntil(ctx, t, l.Symptom)
		}
		if shown != nil {
			least.Failure = shown.Failure
			least.trial = shown.trial
		}
		return shown != nil
	}}
	if !s.shrink(l.script, l.Service) {
		e.handle.Log.Printf("  script %d: %s did not show again", l.index, l.Symptom)
		return l, false
	}
	e.handle.Log.Printf("  script %d: %s shrunk from %d steps to %d, in %d tries", l.index, l.Symptom, len(l.script.Steps), len(least.script.Steps), len(s.tried))
	return least, true
}

// playUntil plays a trial until it shows a symptom.
func (e *exploration) playUntil(ctx context.Context, t trial, symptom replay.Symptom) (shown *lead, disturbed bool) {
	t.options.Familiar = func(other replay.Failure) bool { return other.Symptom != symptom }
	err := e.watch(ctx, t, func(result replay.StepResult, leads []lead) bool {
		e.tally.shrinkStep()
		for _, l := range leads {
			disturbed = disturbed || l.Symptom.OfControl()
			if l.Symptom == symptom {
				shown = &l
			}
		}
		disturbed = disturbed || result.Undecided
		return shown == nil
	})
	return shown, disturbed || err != nil
}

func (e *exploration) file(elements ...string) string {
	return filepath.Join(e.handle.Folder.File(fmt.Sprint("seed-", e.handle.Seed)), filepath.Join(elements...))
}

func (e *exploration) save(s script.Script, dir, name, comment string) (file string, err error) {
	s.AllowNoAnswers = true // shrinking takes away the backends that a bug does not need
	text, err := s.Marshal(e.profile, comment)
	if err != nil {
		return "", err
	}
	file = e.file(dir, name+".yaml")
	return file, atomicfile.Write(file, text)
}
