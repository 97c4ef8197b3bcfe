package run

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/provider"
	"github.com/netdrill/netdrill/internal/provider/environment"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/html"
)

// results keeps the reports on disk up to date, so that even a run that is killed leaves ones that do not pass.
type results struct {
	mu     sync.Mutex
	folder report.Folder
	began  time.Time
	rounds []*round
	// giveUp is told when the reports cannot be written, as playing on would be in vain.
	giveUp func(error)
}

// round is one time through the scenarios. Its folder is the run's own, unless there are repeats.
type round struct {
	report.Run

	folder report.Folder
}

func newResults(p plan, began time.Time, giveUp func(error)) (*results, error) {
	described, err := p.setup()
	if err != nil {
		return nil, err
	}
	r := &results{folder: runFolder(p.Artifacts, p.cluster.Profile.Name, p.cluster.Profile.Kubernetes, p.Shard), began: began, giveUp: giveUp}
	for i := range p.Repeat {
		next := &round{folder: r.folder, Run: report.Run{
			Profile: p.cluster.Profile.Name, Kubernetes: p.cluster.Profile.Kubernetes, Images: p.cluster.Images, Seed: p.Seed + int64(i), Began: began,
			Setup: &described, Environment: p.declared(), Scenarios: []report.Scenario{},
		}}
		next.RecordDeadlines(p.cluster.Profile.Deadlines().All())
		if p.Repeat > 1 {
			next.Repeat = i + 1
			next.folder = r.folder.Repeat(i + 1)
		}
		for _, scenario := range p.scenarios {
			result := p.notRun(scenario, next, "the run ended before it")
			if reason := p.lacks(scenario); reason != "" {
				result.Conclude(check.Skipped, reason)
			}
			next.Scenarios = append(next.Scenarios, result)
		}
		r.rounds = append(r.rounds, next)
	}
	for _, f := range r.folders() {
		if err := f.CheckReplaceable(reportFiles...); err != nil {
			return nil, err
		}
	}
	// First, so that at no time is an earlier run's pass there without its histories.
	err = r.save()
	if err == nil {
		err = errors.Join(removeSuperseded(r.folder), r.folder.Clear(), p.removeOtherSplits())
	}
	if err == nil {
		err = r.save(r.rounds...)
	}
	if err != nil {
		return nil, errors.Join(unwritable(string(r.folder), err), r.folder.Withdraw())
	}
	return r, nil
}

// folders returns those that get reports.
func (r *results) folders() []report.Folder {
	folders := []report.Folder{r.folder}
	for _, played := range r.rounds {
		folders = append(folders, played.folder)
	}
	return slices.Compact(folders)
}

func (p plan) notRun(scenario Scenario, in *round, why string) report.Scenario {
	result := report.Scenario{
		ID: scenario.ID, Summary: scenario.Summary,
		Measurements: []report.Measurement{}, Again: p.again(scenario, in), Folder: in.folder,
	}
	result.MarkNotRun(report.EndedEarly, why)
	return result
}

func (r *results) booted(provided provider.Provided) {
	c := provided.Cluster
	var nodes []report.Node
	for _, node := range c.Nodes {
		nodes = append(nodes, report.Node{Name: node.Name})
	}
	for _, node := range c.Unprobed {
		nodes = append(nodes, report.Node{Name: node.Name, Reason: node.Reason})
	}
	r.update(r.rounds, func(played *round) {
		played.Boot = report.Boot{Seconds: report.Seconds(provided.Took), Reused: provided.Reused}
		played.Nodes = nodes
		played.OnlyFromPods = c.WithoutNodeClients
		played.Drift = provided.Drift
		played.Environment["nodes"] = strings.Join(c.NodeNames(), ", ")
		played.describe(provided.Facts)
	})
}

func (r *round) describe(facts environment.Facts) {
	maps.Copy(r.Environment, facts.Software)
	maps.Copy(r.Environment, facts.Settings)
	r.RecordDigests(facts.Digests)
}

func (r *results) bootFailed(provided provider.Provided, err error) {
	r.update(r.rounds, func(played *round) {
		played.Boot = report.Boot{Seconds: report.Seconds(provided.Took), Reused: provided.Reused, Error: err.Error()}
		for i := range played.Scenarios {
			if scenario := &played.Scenarios[i]; scenario.Verdict != check.Skipped {
				scenario.MarkNotRun(report.NoCluster, "the cluster did not come up")
			}
		}
	})
}

// endedEarly says why the run never came to the scenarios that are left.
func (r *results) endedEarly(why string) {
	r.update(r.rounds, func(played *round) {
		for i := range played.Scenarios {
			if scenario := &played.Scenarios[i]; scenario.NotRun == report.EndedEarly {
				scenario.MarkNotRun(report.EndedEarly, why)
			}
		}
	})
}

func (r *results) record(in *round, result report.Scenario) {
	r.update([]*round{in}, func(played *round) {
		if i := slices.IndexFunc(played.Scenarios, func(s report.Scenario) bool { return s.ID == result.ID }); i >= 0 {
			played.Scenarios[i] = result
		} else {
			played.Scenarios = append(played.Scenarios, result)
		}
		played.Seconds = report.Seconds(time.Since(played.Began))
	})
}

func (r *results) update(rounds []*round, change func(*round)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, played := range rounds {
		change(played)
	}
	if err := r.save(rounds...); err != nil {
		r.giveUp(unwritable(string(r.folder), err))
	}
}

func (r *results) finish() (*report.Run, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.whole(), unwritable(string(r.folder), r.save(r.rounds...))
}

// whole returns the worst of the rounds.
func (r *results) whole() *report.Run {
	runs := make([]*report.Run, len(r.rounds))
	for i, played := range r.rounds {
		runs[i] = &played.Run
	}
	whole := report.Merge(runs)
	whole.Seconds = report.Seconds(time.Since(r.began))
	if len(runs) > 1 {
		whole.Repeats = len(runs)
	}
	return whole
}

// save writes the reports of the whole run, and of those of some rounds that have their own.
func (r *results) save(changed ...*round) (err error) {
	for _, played := range changed {
		if played.folder != r.folder {
			err = errors.Join(err, write(&played.Run, played.folder))
		}
	}
	return errors.Join(err, write(r.whole(), r.folder))
}

func write(run *report.Run, f report.Folder) error {
	return errors.Join(run.Save(f), html.Save(report.Set{Runs: []*report.Run{run}}, f))
}
