package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
)

// bug is an item of selftest/regressions.yaml.
type bug struct {
	expectation `yaml:",inline"`

	Name    string `yaml:"bug"`
	Profile string `yaml:"profile"`
	// Broken is a release that has it, and Sound one that does not.
	Broken string `yaml:"broken"`
	Sound  string `yaml:"sound"`
}

func (b bug) String() string { return b.Name }

// scriptPrefix starts the scenario of a bug that a script shows.
const scriptPrefix = "script/"

func scriptFile(scenario string) string {
	return filepath.Join(dataDir, "regressions", strings.TrimPrefix(scenario, scriptPrefix)+".yaml")
}

func (b bug) on(kubernetes string) release {
	return release{b.Profile, kubernetes, strings.HasPrefix(b.Scenario, scriptPrefix)}
}

func replayBugs(ctx context.Context, o options) (results []result, err error) {
	bugs, err := load[bug](filepath.Join(dataDir, "regressions.yaml"), o.focus)
	if err != nil {
		return nil, err
	}
	runs := map[release]*report.Run{}
	for _, b := range bugs {
		for _, r := range []release{b.on(b.Broken), b.on(b.Sound)} {
			if runs[r] == nil {
				runs[r], err = r.play(ctx, o.artifacts, scenariosOn(r, bugs))
				if err != nil {
					return nil, fmt.Errorf("%s on %s: %w", r.profile, r.kubernetes, err)
				}
			}
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
		}
		miss := b.judge(runs[b.on(b.Broken)], runs[b.on(b.Sound)])
		results = append(results, result{name: b.Name, scenario: b.Scenario, miss: miss})
	}
	return results, nil
}

// scenariosOn lets the bugs share a cluster.
func scenariosOn(r release, bugs []bug) (scenarios []string) {
	for _, b := range bugs {
		if b.on(b.Broken) == r || b.on(b.Sound) == r {
			scenarios = append(scenarios, b.Scenario)
		}
	}
	return scenarios
}

// judge says how the bug was missed, if it was.
func (b bug) judge(broken, sound *report.Run) (miss string) {
	with, _ := broken.Scenario(b.Scenario) // a scenario that is missing has no verdict
	if miss := b.miss(with); miss != "" {
		return fmt.Sprintf("on %s, %s", broken.Kubernetes, miss)
	}
	if without, _ := sound.Scenario(b.Scenario); without.Verdict != check.Pass {
		return fmt.Sprintf("on %s, it is %s: %s", sound.Kubernetes, without.Verdict, without.Headline())
	}
	return ""
}
