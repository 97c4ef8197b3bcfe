// Package rejudge judges saved runs again from their histories, and merges them. It needs no cluster.
package rejudge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report"
)

// mostAtOnce is how many histories share the memory that one may take, as each is in it whole while it is judged.
const mostAtOnce = 4

// Saved is the runs below some folders, and the deadlines under which to judge them.
type Saved struct {
	runs      []*report.Run
	problems  []string
	deadlines Deadlines
}

// Find reads the reports below some folders. Whatever cannot be read will keep the set from passing; an error is a
// mistake in the request.
func Find(dirs []string, deadlines Deadlines) (Saved, error) {
	runs, problems := report.FindSome(dirs...)
	if err := deadlines.check(runs); err != nil {
		if len(problems) == 0 {
			return Saved{}, err
		}
		problems = append(problems, err) // the name may be in a run that could not be read
	}
	saved := Saved{runs: runs, deadlines: deadlines}
	for _, problem := range problems {
		saved.problems = append(saved.problems, problem.Error())
	}
	return saved, nil
}

// Judge returns one run for each profile and version, and notes each verdict that is not the one that was saved.
// It fails only if it is interrupted.
func (s Saved) Judge(ctx context.Context) (report.Set, error) {
	var tasks []*task
	for _, run := range s.runs {
		for i, scenario := range run.Scenarios {
			tasks = append(tasks, &task{scenario: &run.Scenarios[i], saved: scenario})
		}
	}
	if err := s.judgeAll(ctx, tasks); err != nil {
		return report.Set{}, err
	}
	set := report.Set{Problems: s.problems, Notes: s.deadlines.notes()}
	for _, t := range tasks {
		if t.scenario.Verdict != t.saved.Verdict {
			set.Notes = append(set.Notes, fmt.Sprintf("%s was saved as %s in %s, and is now %s.", t.saved.ID, t.saved.Verdict, t.saved.Folder, t.scenario.Verdict))
		}
	}
	for _, group := range report.Group(report.JoinShards(s.runs)) {
		set.Runs = append(set.Runs, report.Merge(group))
	}
	return set, nil
}

// task is one scenario to judge again, and a copy of it as the run saved it.
type task struct {
	scenario *report.Scenario
	saved    report.Scenario
	// large means that its history must have the memory to itself.
	large bool
}

func (s Saved) judgeAll(ctx context.Context, tasks []*task) error {
	var judging errgroup.Group
	judging.SetLimit(min(runtime.GOMAXPROCS(0), mostAtOnce))
	for _, t := range tasks {
		judging.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			h, err := history.LoadOneOf(t.historyFile(), mostAtOnce)
			t.large = errors.Is(err, history.ErrTooLarge)
			if !t.large {
				t.judge(h, err, s.deadlines)
			}
			return nil
		})
	}
	if err := judging.Wait(); err != nil {
		return err
	}
	for _, t := range tasks {
		if t.large && ctx.Err() == nil {
			h, err := history.Load(t.historyFile())
			t.judge(h, err, s.deadlines)
		}
	}
	return context.Cause(ctx)
}

func (t *task) historyFile() string { return t.saved.Folder.History(t.saved.ID) }

// judge sets the scenario's verdict from its history, or from the error that there was in its place.
func (t *task) judge(h *history.History, err error, deadlines Deadlines) {
	s := t.scenario
	if err == nil && h.Scenario != s.ID {
		err = fmt.Errorf("%s is the history of %q", t.historyFile(), h.Scenario)
	}
	if errors.Is(err, fs.ErrNotExist) && (s.Verdict == check.Skipped || s.Verdict == check.Inconclusive) {
		return // it was never played
	}
	if err != nil {
		s.Conclude(check.Worse(check.Inconclusive, s.Verdict), "cannot be judged again: "+err.Error())
		s.Measurements = nil
		return
	}

	s.Judge(h)
	underOwnDeadlines := s.Verdict
	changed := deadlines.applyTo(h)
	if changed {
		s.Judge(h)
	}
	switch {
	case t.milder(underOwnDeadlines) && t.milder(s.Verdict):
		// A run also knows whether the process ended well and the cluster recovered, which no history shows.
		s.Conclude(t.saved.Verdict, fmt.Sprintf("its run's verdict stands, though its history alone gives %s: %s", s.Verdict, t.saved.Explanation))
		s.Violations = t.saved.Violations
	case changed && s.Verdict == check.Inconclusive && h.Ending.Kind == history.Stopped:
		s.Conclude(s.Verdict, "the run stopped early under its own deadlines, so it cannot show a pass under these\n"+s.Reason)
	}
	s.PointToEvidence()
}

// milder reports whether the saved verdict blocks, and another is less grave.
func (t *task) milder(verdict check.Verdict) bool {
	return t.saved.Verdict.Blocks() && report.ByGravity(t.saved.Verdict, verdict) < 0
}
