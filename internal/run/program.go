package run

import (
	"context"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/report"
)

// Program is a scenario that is made at run time, such as a script.
type Program struct {
	// Script is the file that plays it again, if there is one.
	Script string
	Play   func(context.Context, Stage) (*history.History, error)
}

// Stage is what a program is given. It may add results of its own to the run.
type Stage struct {
	Cluster *cluster.Cluster
	Folder  report.Folder
	Log     *progress.Log
	Seed    int64

	run   *run
	round *round
}

// Play plays a further program, and reports it as a scenario.
func (s Stage) Play(ctx context.Context, scenario Scenario) report.Scenario {
	result := s.run.play(ctx, s.round, scenario)
	s.run.conclude(s.round, result)
	return result
}

// Withhold reports something that has no history, and so can be neither a pass nor a failure.
func (s Stage) Withhold(scenario Scenario, verdict check.Verdict, reason string) {
	result := s.run.notRun(scenario, s.round, "")
	result.Verdict, result.Reason = verdict, reason
	s.run.results.record(s.round, result)
}

// perform plays a program, and leaves its history where a scenario's process would.
func (r *run) perform(ctx context.Context, in *round, scenario Scenario) error {
	h, err := scenario.Program.Play(ctx, Stage{Cluster: r.cluster, Folder: in.folder, Log: r.log, Seed: in.Seed, run: r, round: in})
	if err != nil {
		return err
	}
	return h.Save(in.folder.History(scenario.ID))
}
