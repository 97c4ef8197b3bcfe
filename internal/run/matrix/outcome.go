package matrix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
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

// Collect matches jobs with the reports that are anywhere below some folders. A job with several reports has an outcome
// for each, so that a later pass cannot hide a failure.
func Collect(jobs []Job, dirs ...string) (Outcomes, error) {
	runs, problems := report.Find(dirs...)
	if len(problems) > 0 {
		return nil, problems[0]
	}
	var outcomes Outcomes
	for _, job := range jobs {
		before := len(outcomes)
		for _, run := range runs {
			if job.wrote(run) {
				outcomes = append(outcomes, Outcome{Job: job, Run: run})
			}
		}
		if len(outcomes) == before {
			outcomes = append(outcomes, Outcome{Job: job, Trouble: job.absence(runs)})
		}
	}
	return outcomes, nil
}

func (j Job) wrote(run *report.Run) bool {
	images := j.Images == run.Images || j.Images == string(image.Auto) && run.Images != report.ExistingCluster
	return j.namesake(run) && images
}

func (j Job) namesake(run *report.Run) bool {
	return run.Profile == j.profileName && report.Covers(j.Kubernetes, run.Kubernetes)
}

// absence says that none of the runs is the job's, and what is wrong with one that has its name.
func (j Job) absence(runs []*report.Run) string {
	const absent = "there is no report of it"
	i := slices.IndexFunc(runs, j.namesake)
	switch {
	case i < 0:
		return absent
	case runs[i].Images == report.ExistingCluster:
		return absent + ": the run of that name was on an existing cluster"
	default:
		return fmt.Sprintf("%s: the run of that name had %s images, not %s ones", absent, runs[i].Images, j.Images)
	}
}

// Verdict is the gravest of the gating jobs'.
func (all Outcomes) Verdict() check.Verdict {
	verdict := check.Pass
	for _, outcome := range all.gating() {
		verdict = check.Worse(verdict, outcome.verdict())
	}
	return verdict
}

func (all Outcomes) gating() Outcomes {
	return slices.DeleteFunc(slices.Clone(all), func(o Outcome) bool { return !o.Job.Gates })
}

// played reports whether the job got as far as its scenarios.
func (o Outcome) played() bool {
	return o.Run != nil && o.Run.StartError == "" && o.Run.Boot.Error == ""
}

func (o Outcome) verdict() check.Verdict {
	if o.Run == nil {
		return check.Inconclusive
	}
	if len(o.gaps()) > 0 {
		return check.Worse(o.Run.Gate(), check.Inconclusive)
	}
	return o.Run.Outcome()
}

// missing returns the job's scenarios that its report lacks.
func (o Outcome) missing() []string {
	return slices.DeleteFunc(slices.Clone(o.Job.scenarios), func(id string) bool {
		_, found := o.scenario(id)
		return found
	})
}

func (o Outcome) scenario(id string) (report.Scenario, bool) {
	if o.Run == nil {
		return report.Scenario{}, false
	}
	return o.Run.Scenario(id)
}

// gaps says, a line each, what is wrong with the job that its report does not show.
func (o Outcome) gaps() (lines []string) {
	if o.Trouble != "" {
		lines = append(lines, o.Trouble)
	}
	if o.Run != nil {
		lines = append(lines, setup.Objections(o.Run, o.Job.setup, o.Job.scenarios)...)
	}
	if o.played() && len(o.missing()) > 0 {
		lines = append(lines, "its report lacks "+strings.Join(o.missing(), ", "))
	}
	return lines
}

// problems says why the job does not pass.
func (o Outcome) problems() []string {
	if o.Run == nil {
		return o.gaps()
	}
	return append(o.gaps(), o.Run.Problems()...)
}

// Set returns the gating jobs for one report, which has the matrix's verdict.
func (all Outcomes) Set() (set report.Set) {
	for _, outcome := range all.gating() {
		if outcome.Run != nil {
			set.Runs = append(set.Runs, outcome.Run)
		}
		for _, gap := range outcome.gaps() {
			set.Problems = append(set.Problems, outcome.Job.Name+": "+gap)
		}
	}
	return set
}
