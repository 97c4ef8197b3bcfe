package main

import (
	"context"
	"fmt"
	"path/filepath"
)

// fault is an item of selftest/faults.yaml.
type fault struct {
	expectation `yaml:",inline"`

	Name string `yaml:"fault"`
}

func (f fault) String() string { return f.Name }

func plantFaults(ctx context.Context, focus, artifacts string) (results []result, err error) {
	faults, err := load[fault](filepath.Join(dataDir, "faults.yaml"), focus)
	if err != nil {
		return nil, err
	}
	for _, f := range faults {
		r := result{f.Name, f.Scenario, f.plant(ctx, artifacts)}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		fmt.Printf("selftest: %s: %s\n", r.name, r.label())
		results = append(results, r)
	}
	return results, nil
}

// plant says how the fault was missed, if it was.
func (f fault) plant(ctx context.Context, artifacts string) (miss string) {
	run, err := play(ctx, artifacts, []string{f.Scenario}, "--profile", filepath.Join(dataDir, "faults", f.Name+".yaml"))
	if err != nil {
		return err.Error()
	}
	scenario, _ := run.Scenario(f.Scenario) // a scenario that is missing has no verdict
	if !run.Gate().Blocks() {
		return "the run passed, with a scenario that is " + string(scenario.Verdict)
	}
	return f.miss(scenario)
}
