package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run"
)

// work is a selection of scenarios whose time is compared.
type work struct {
	name     string
	includes func(run.Scenario) bool
	withBoot bool
}

var works = []work{
	{name: "gentle", includes: func(s run.Scenario) bool { return !s.Disruptive }},
	{name: "disruptive", includes: func(s run.Scenario) bool { return s.Disruptive }},
	{name: "headline", includes: func(s run.Scenario) bool { return s.Headline }, withBoot: true},
}

// compareSpeed times each work with the netdrill of a commit, and then with this one.
func (s settings) compareSpeed(ctx context.Context, commit string) error {
	focus, err := regexp.Compile(s.focus)
	if err != nil {
		return fmt.Errorf("the focus is not a regular expression: %w", err)
	}
	chosen := slices.DeleteFunc(slices.Clone(works), func(w work) bool { return !focus.MatchString(w.name) })
	if len(chosen) == 0 {
		return fmt.Errorf("the focus %q matches none of gentle, disruptive and headline", s.focus)
	}
	dir, err := os.MkdirTemp("", "netdrill-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	base, err := build(ctx, commit, dir)
	if err != nil {
		return err
	}
	// Both play the commit's scenarios, so that new ones do not count as slowness.
	catalogue, err := catalogueOf(ctx, base)
	if err != nil {
		return err
	}

	summary := report.Summary{
		Rows:   [][]string{{"Work", commit, "Now", "Ratio"}},
		Legend: "Each is one run, in seconds from its first scenario's start to its last one's end. headline adds the boot.",
	}
	for _, w := range chosen {
		before, err := s.time(ctx, base, "before", w, catalogue)
		if err != nil {
			return err
		}
		now, err := s.time(ctx, s.self, "now", w, catalogue)
		if err != nil {
			return err
		}
		summary.Rows = append(summary.Rows, []string{w.name, fmt.Sprintf("%.0f", before), fmt.Sprintf("%.0f", now), fmt.Sprintf("%.2f", now/before)})
	}
	return summary.Print(os.Stdout)
}

// build compiles the netdrill of a commit of this checkout, and returns the program.
func build(ctx context.Context, commit, dir string) (string, error) {
	fmt.Printf("building %s\n", commit)
	archive := filepath.Join(dir, "source.tar")
	program := filepath.Join(dir, "netdrill-before")
	for _, step := range []command.Command{
		command.New("git", "archive", "--output", archive, "--end-of-options", commit),
		command.New("tar", "--extract", "--file", archive, "--directory", dir),
		command.New("go", "build", "-C", dir, "-buildvcs=false", "-o", program, "./cmd/netdrill"),
	} {
		if err := step.Run(ctx); err != nil {
			return "", err
		}
	}
	return program, nil
}

func catalogueOf(ctx context.Context, program string) ([]run.Scenario, error) {
	output, err := command.New(program, "list", "--json").Output(ctx)
	if err != nil {
		return nil, err
	}
	var listing struct {
		Scenarios []run.Scenario `json:"scenarios"`
	}
	err = json.Unmarshal([]byte(output), &listing)
	return listing.Scenarios, err
}

// time has a program do a work, and returns the seconds that it took.
func (s settings) time(ctx context.Context, program, side string, w work, catalogue []run.Scenario) (float64, error) {
	var ids []string
	for _, scenario := range catalogue {
		if w.includes(scenario) {
			ids = append(ids, regexp.QuoteMeta(scenario.ID))
		}
	}
	played, err := s.run(ctx, measurement{
		name: w.name + "-" + side, program: program, role: costRole, selection: "--focus=^(" + strings.Join(ids, "|") + ")$",
	}, (*exec.Cmd).Run)
	if err != nil {
		return 0, err
	}

	var times []time.Time
	for _, scenario := range played.Scenarios {
		if scenario.Verdict == check.Skipped {
			continue
		}
		h, err := history.Load(scenario.Folder.History(scenario.ID))
		if err != nil {
			return 0, err
		}
		period := periodOf(scenario, h)
		times = append(times, period.From, period.Until)
	}
	seconds := slices.MaxFunc(times, time.Time.Compare).Sub(slices.MinFunc(times, time.Time.Compare)).Seconds()
	if w.withBoot {
		seconds += played.Boot.Seconds
	}
	return seconds, nil
}
