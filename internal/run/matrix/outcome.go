package matrix

import (
	"fmt"
	"slices"

	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/setup"
)

// Outcome is what became of one job.
type Outcome struct {
	Job Job
	// Run is nil if it left no report.
	Run *report.Run
	// Trouble is what went wrong that is not in the report.
	Trouble string
}

// Outcomes are the columns of a matrix.
type Outcomes []Outcome

// Collect matches jobs with the reports that are anywhere below some folders, and joins their shards. A job with several
// reports has an outcome for each, so that a later pass cannot hide a failure.
func Collect(jobs []Job, dirs ...string) (Outcomes, error) {
	runs, problems := report.Find(dirs...)
	if len(problems) > 0 {
		return nil, problems[0]
	}
	var outcomes Outcomes
	for _, job := range jobs {
		own := slices.DeleteFunc(slices.Clone(runs), func(run *report.Run) bool { return !job.wrote(run) })
		for _, run := range report.JoinShards(own) {
			outcomes = append(outcomes, Outcome{Job: job, Run: run})
		}
		if len(own) == 0 {
			outcomes = append(outcomes, Outcome{Job: job, Trouble: job.whyNoReport(runs)})
		}
	}
	return outcomes, nil
}

func (j Job) wrote(run *report.Run) bool {
	images := j.Images == run.Images || j.Images == string(image.Auto) && run.Images != report.ExistingCluster
	return j.sharesNameWith(run) && images
}

func (j Job) sharesNameWith(run *report.Run) bool {
	return run.Profile == j.profileName && report.Covers(j.Kubernetes, run.Kubernetes)
}

// whyNoReport says that none of the runs is the job's, and what is wrong with one that has its name.
func (j Job) whyNoReport(runs []*report.Run) string {
	const absent = "there is no report of it"
	i := slices.IndexFunc(runs, j.sharesNameWith)
	switch {
	case i < 0:
		return absent
	case runs[i].Images == report.ExistingCluster:
		return absent + ": the run of that name was on an existing cluster"
	default:
		return fmt.Sprintf("%s: the run of that name had %s images, not %s ones", absent, runs[i].Images, j.Images)
	}
}

// Gate returns the gate that expects each job's run, as its job describes it.
func (all Outcomes) Gate() report.Gate {
	var gate report.Gate
	for _, outcome := range all {
		gate.Entries = append(gate.Entries, report.Entry{
			Name:       outcome.Job.Name,
			Run:        outcome.Run,
			Scenarios:  outcome.Job.scenarios,
			Objections: outcome.objections(),
			Advisory:   !outcome.Job.Gates,
		})
	}
	return gate
}

func (o Outcome) objections() []string {
	var lines []string
	if o.Trouble != "" {
		lines = append(lines, o.Trouble)
	}
	if o.Run != nil {
		lines = append(lines, setup.Objections(o.Run, o.Job.setup, o.Job.scenarios)...)
	}
	return lines
}
