// Package matrix runs the scenarios on several profiles and versions, and judges the runs as one.
package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run"
)

// Job is one run.
type Job struct {
	// Name is unique in its matrix but for the shards of one run, and safe as a file's.
	Name       string `json:"name"`
	Profile    string `json:"profile"`
	Kubernetes string `json:"kubernetes"`
	Images     string `json:"images"`
	// Focus selects its scenarios, and is empty if that is all of them.
	Focus string `json:"focus"`
	// Shard is the part of those scenarios that it plays.
	Shard report.Shard `json:"shard"`
	// Gates says that a release waits for it.
	Gates bool `json:"gates"`

	profileName string
	background  *int
	scenarios   []string
	// setup is what its run must have recorded.
	setup report.Setup
}

// Plan returns the jobs of a selection. It finds every mistake that can be found without an engine.
func Plan(s Selection, catalogue []run.Scenario) ([]Job, error) {
	chosen, err := s.Scenarios(catalogue)
	if err != nil {
		return nil, err
	}
	entries, err := s.entries()
	if err != nil {
		return nil, err
	}
	var jobs []Job
	for _, e := range entries {
		scenarios := slices.DeleteFunc(slices.Clone(chosen), func(scenario run.Scenario) bool {
			return len(e.Only) > 0 && !slices.Contains(e.Only, scenario.ID)
		})
		for _, version := range s.versions() {
			job, err := s.newJob(e.Profile, version, scenarios, catalogue)
			switch {
			case len(s.Profiles) == 0 && (errors.Is(err, run.ErrNothingToPlay) || errors.Is(err, image.ErrOnlyOfficial)):
				continue
			case err != nil:
				return nil, err
			case slices.ContainsFunc(jobs, job.sharesFolderWith):
				return nil, fmt.Errorf("%s is in the matrix twice, and one run's reports would replace the other's", job.Name)
			}
			job.Gates = !e.NotYetRun
			jobs = append(jobs, job)
		}
	}
	if len(jobs) == 0 {
		return nil, errors.New("no profile of the matrix plays any of the chosen scenarios")
	}
	return jobs, nil
}

// ForWorkflows returns a selection's jobs twice: on built images and on official ones. It splits each into so many shards.
func ForWorkflows(s Selection, shards int, catalogue []run.Scenario) ([]Job, error) {
	if shards < 1 || shards > report.MostShards {
		return nil, fmt.Errorf("--shards must be from 1 to %d, not %d", report.MostShards, shards)
	}
	var all []Job
	for _, source := range []image.Source{image.Built, image.Official} {
		s.Images = string(source)
		jobs, err := Plan(s, catalogue)
		if err != nil {
			return nil, err
		}
		for _, job := range jobs {
			job.Name += "-" + job.Images
			all = append(all, job.split(shards)...)
		}
	}
	return all, nil
}

// split returns a job's shards for a workflow to run. It makes fewer than were asked for, so as to make none that is empty.
func (j Job) split(count int) []Job {
	count = min(count, len(j.scenarios)-len(j.setup.PredictedSkips))
	if count == 1 {
		return []Job{j}
	}
	shards := slices.Repeat([]Job{j}, count)
	for i := range shards {
		shards[i].Shard = report.Shard{Index: i + 1, Count: count}
	}
	return shards
}

func (s Selection) newJob(reference, version string, scenarios, catalogue []run.Scenario) (Job, error) {
	if len(scenarios) == 0 {
		return Job{}, fmt.Errorf("%s: %w: none is chosen", reference, run.ErrNothingToPlay)
	}
	p, err := profile.Load(reference)
	if err != nil {
		return Job{}, err
	}
	version = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(cmp.Or(version, p.Kubernetes))), "v")
	job := Job{
		Name:        p.Name,
		Profile:     reference,
		Kubernetes:  version,
		Images:      strings.ToLower(cmp.Or(s.Images, string(image.Auto))),
		Shard:       s.Shard,
		profileName: p.Name,
		background:  s.BackgroundServices,
	}
	if version != "" {
		job.Name += "-" + version
	}
	if len(scenarios) < len(catalogue) {
		job.Focus = focusOn(run.IDs(scenarios))
	}
	options := run.Options{Profile: reference, Kubernetes: version, Images: job.Images, Focus: job.Focus, Shard: job.Shard, BackgroundServices: s.BackgroundServices}
	own, err := options.Scenarios(catalogue)
	if err != nil {
		return Job{}, err
	}
	job.scenarios = run.IDs(own)
	job.setup, err = options.Setup(catalogue)
	return job, err
}

func (j Job) sharesFolderWith(other Job) bool {
	return j.profileName == other.profileName && (report.Covers(j.Kubernetes, other.Kubernetes) || report.Covers(other.Kubernetes, j.Kubernetes))
}

// focusOn returns the regular expression that matches just some ids.
func focusOn(ids []string) string {
	quoted := make([]string, len(ids))
	for i, id := range ids {
		quoted[i] = regexp.QuoteMeta(id)
	}
	return "^(" + strings.Join(quoted, "|") + ")$"
}
