package run

import (
	"context"
	"maps"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/background"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/environment"
	"github.com/netdrill/netdrill/internal/report"
)

// Program is a scenario that is made at run time, such as a script.
type Program struct {
	// Script is the file that plays it again, if there is one.
	Script string
	// Arguments are what `netdrill replay` takes in its place, where one file is not enough.
	Arguments []string
	// BackgroundServices is how many the cluster is filled to before it plays.
	BackgroundServices int
	Play               func(context.Context, Handle) (*history.History, error)
}

// Handle is a program's access to the run that plays it, to which it may add results of its own.
type Handle struct {
	Cluster    *cluster.Cluster
	Folder     report.Folder
	Log        *progress.Log
	Seed       int64
	Background *background.Services

	run   *run
	round *round
}

// Play plays a further program, and reports it as a scenario.
func (h Handle) Play(ctx context.Context, scenario Scenario) report.Scenario {
	result := h.run.play(ctx, h.round, scenario, neighbours{})
	h.run.conclude(ctx, h.round, result)
	return result
}

// Withhold reports something that has no history, and so can be neither a pass nor a failure.
func (h Handle) Withhold(scenario Scenario, verdict check.Verdict, reason string) {
	result := h.run.notRun(scenario, h.round, "")
	result.Conclude(verdict, reason)
	h.run.results.record(h.round, result)
}

// ReadEnvironment has the report describe the cluster as it now is, and adds some facts.
func (h Handle) ReadEnvironment(ctx context.Context, more map[string]string) {
	facts := environment.Read(ctx, h.Cluster)
	h.run.results.update([]*round{h.round}, func(played *round) {
		played.describe(facts)
		maps.Copy(played.Environment, more)
	})
}

// perform plays a program, and leaves its history where a scenario's process would.
func (r *run) perform(ctx context.Context, in *round, scenario Scenario) error {
	if err := r.fillBackground(ctx, scenario.Program.BackgroundServices); err != nil {
		return err
	}
	h, err := scenario.Program.Play(ctx, Handle{
		Cluster: r.provided.Cluster, Folder: in.folder, Log: r.log, Seed: in.Seed, Background: r.background, run: r, round: in,
	})
	if err != nil {
		return err
	}
	return h.Save(in.folder.History(scenario.ID))
}
