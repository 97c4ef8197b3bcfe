package runner

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
)

// results keeps the reports on disk up to date, so that even a run that is killed leaves ones that do not pass.
type results struct {
	mu     sync.Mutex
	run    report.Run
	folder folder
}

func newResults(p plan, f folder, began time.Time) (*results, error) {
	r := &results{folder: f, run: report.Run{
		Profile: p.profile.Name, Kubernetes: p.images.Version(), Images: string(p.images.Source), Seed: p.Seed, Began: began,
	}}
	for _, scenario := range p.scenarios {
		result := notRun(scenario, "the run ended before it")
		if reason := p.lacks(scenario); reason != "" {
			result.Verdict, result.Reason = check.Skipped, reason
		}
		r.run.Scenarios = append(r.run.Scenarios, result)
	}
	err := r.save()
	if err == nil {
		err = f.reset()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to the artifacts folder %q: %w", f, err)
	}
	return r, nil
}

func notRun(scenario Scenario, why string) report.Scenario {
	return report.Scenario{
		ID: scenario.ID, Summary: scenario.Summary, Verdict: check.Inconclusive, Reason: "not run: " + why,
		Measurements: []report.Measurement{},
	}
}

func (r *results) booted(boot report.Boot) { r.update(func() { r.run.Boot = boot }) }

func (r *results) bootFailed(err error) {
	r.update(func() {
		r.run.Boot.Error = err.Error()
		for i := range r.run.Scenarios {
			if scenario := &r.run.Scenarios[i]; scenario.Verdict != check.Skipped {
				scenario.Reason = "not run: the cluster did not come up"
			}
		}
	})
}

func (r *results) record(result report.Scenario) {
	r.update(func() {
		r.run.Scenarios[slices.IndexFunc(r.run.Scenarios, func(s report.Scenario) bool { return s.ID == result.ID })] = result
	})
}

func (r *results) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	_ = r.save() // finish saves again, and reports a failure
}

func (r *results) finish() (*report.Run, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return &r.run, r.save()
}

func (r *results) save() error {
	r.run.Seconds = report.Seconds(time.Since(r.run.Began))
	return r.run.Save(string(r.folder))
}
