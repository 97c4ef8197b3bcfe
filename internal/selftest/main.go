// Command selftest plants faults in real clusters, and requires netdrill to catch each for the right reason. It runs
// from the module's root, after bin/netdrill has been built.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/netdrill/netdrill/internal/command"
	"github.com/netdrill/netdrill/internal/report"
)

const faultsDir = "selftest"

func main() {
	focus := flag.String("focus", "", "plant only the faults whose names match this regular expression")
	artifacts := flag.String("artifacts", "_artifacts", "the folder below which selftest/ gets the reports")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *focus, filepath.Join(*artifacts, "selftest"))
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "selftest:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, focus, artifacts string) error {
	expected, err := load(faultsDir, focus)
	if err != nil {
		return err
	}
	summary := report.Summary{Rows: [][]string{{"Fault", "Scenario", "Result"}}, Legend: "The reports are in " + artifacts + "."}
	for _, e := range expected {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		result := "caught"
		if miss := plant(ctx, e, filepath.Join(artifacts, e.Fault)); miss != "" {
			result, summary.Remarks = "MISSED", append(summary.Remarks, e.Fault+": "+miss)
		}
		fmt.Printf("selftest: %s: %s\n", e.Fault, result)
		summary.Rows = append(summary.Rows, []string{e.Fault, e.Scenario, result})
	}
	summary.Conclusion = fmt.Sprintf("%d of %d faults were caught for the right reason", len(expected)-len(summary.Remarks), len(expected))
	if err := summary.Print(os.Stdout); err != nil || len(summary.Remarks) == 0 {
		return err
	}
	return errors.New("a fault was missed")
}

func load(dir, focus string) (expected []expectation, err error) {
	pattern, err := regexp.Compile(focus)
	if err != nil {
		return nil, fmt.Errorf("the focus is not a regular expression: %w", err)
	}
	text, err := os.ReadFile(filepath.Join(dir, "expected.yaml"))
	if err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true) // a misspelt key would demand less
	if err := decoder.Decode(&expected); err != nil {
		return nil, err
	}
	if expected = slices.DeleteFunc(expected, func(e expectation) bool { return !pattern.MatchString(e.Fault) }); len(expected) == 0 {
		return nil, fmt.Errorf("the focus %q matches no fault", focus)
	}
	return expected, nil
}

// plant runs one fault's scenario on a cluster of its own, and says how the fault was missed, if it was.
func plant(ctx context.Context, e expectation, artifacts string) (miss string) {
	began := time.Now()
	process := command.New("bin/netdrill", "run", "--profile", filepath.Join(faultsDir, e.Fault+".yaml"),
		"--focus", "^"+e.Scenario+"$", "--artifacts", artifacts).Prepare(ctx)
	process.Stdout, process.Stderr, process.WaitDelay = os.Stdout, os.Stderr, 0 // it takes as long as it needs to remove its cluster
	err := process.Run()

	runs, _ := report.Find(artifacts) // then there is no report
	i := slices.IndexFunc(runs, func(run *report.Run) bool { return run.Began.After(began) })
	switch {
	case i < 0:
		return fmt.Sprintf("the run left no report (%v)", err)
	case err == nil:
		return "the run passed"
	}
	scenario, _ := runs[i].Scenario(e.Scenario) // then it has no verdict
	return e.miss(scenario)
}
