package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/report"
)

// runOf returns the arguments that run some scenarios.
func runOf(scenarios ...string) []string {
	return []string{"run", "--focus", "^(" + strings.Join(scenarios, "|") + ")$"}
}

// play runs netdrill on a cluster of its own, as a user would, and returns the run's report.
func play(ctx context.Context, artifacts string, what []string, flags ...string) (*report.Run, error) {
	began := time.Now()
	// Built images, as some faults change files in them.
	args := slices.Concat([]string{"bin/netdrill"}, what, []string{"--images", "built", "--artifacts", artifacts}, flags)
	process := command.New(args...).Prepare(ctx)
	process.Stdout = os.Stdout
	process.Stderr = os.Stderr
	process.WaitDelay = 0 // netdrill takes as long as it needs to remove its cluster
	err := process.Run()

	runs, _ := report.Find(artifacts) // a report that cannot be read counts as missing
	i := slices.IndexFunc(runs, func(run *report.Run) bool { return run.Began.After(began) })
	if i < 0 {
		return nil, fmt.Errorf("the run left no report: %w", err)
	}
	if got, want := process.ProcessState.ExitCode(), report.ExitStatus(runs[i].Gate()); got != want {
		return nil, fmt.Errorf("the run ended with status %d, and its report calls for %d", got, want)
	}
	return runs[i], nil
}
