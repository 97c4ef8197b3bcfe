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

// play runs scenarios on a cluster of their own, as a user would, and returns the run's report.
func play(ctx context.Context, artifacts string, scenarios []string, flags ...string) (*report.Run, error) {
	began := time.Now()
	// Built images, as some faults change files in them.
	args := []string{"bin/netdrill", "run", "--images", "built", "--artifacts", artifacts, "--focus", "^(" + strings.Join(scenarios, "|") + ")$"}
	process := command.New(append(args, flags...)...).Prepare(ctx)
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
