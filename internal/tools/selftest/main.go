// Command selftest requires netdrill to catch planted faults, or published bugs, each for the right reason. It runs
// from the module's root, after bin/netdrill has been built.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"syscall"

	"github.com/netdrill/netdrill/internal/base/yamlfile"
	"github.com/netdrill/netdrill/internal/report"
)

const dataDir = "selftest"

// result is one fault or bug, and how it was missed, if it was.
type result struct {
	name, scenario, where, miss string
	// grade is nil unless a diagnosis is expected.
	grade *grade
}

type options struct {
	focus, artifacts string
	seed             int64
}

func main() {
	var o options
	regressions := flag.Bool("regressions", false, "replay published bugs, in place of planting faults")
	flag.StringVar(&o.focus, "focus", "", "take only the faults or bugs whose names match this regular expression")
	flag.StringVar(&o.artifacts, "artifacts", "_artifacts", "the folder below which the reports go")
	flag.Int64Var(&o.seed, "seed", 1+rand.Int64N(1<<31), "chooses each fault's node")
	flag.Parse()
	try := plantFaults
	folder := "selftest"
	if *regressions {
		try = replayBugs
		folder = "regressions"
	}
	o.artifacts = filepath.Join(o.artifacts, folder)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	results, err := try(ctx, o)
	stop()
	if err == nil {
		err = conclude(results, o)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "selftest:", err)
		os.Exit(1)
	}
}

func conclude(results []result, o options) error {
	summary := report.Summary{Rows: [][]string{{"Name", "Scenario", "Node", "Result"}}, Legend: "The reports are in " + o.artifacts + "."}
	for _, r := range results {
		summary.Rows = append(summary.Rows, []string{r.name, r.scenario, r.where, r.label()})
		if r.miss != "" {
			summary.Remarks = append(summary.Remarks, r.name+": "+r.miss)
		}
	}
	summary.Conclusion = fmt.Sprintf("%d of %d were caught for the right reason", len(results)-len(summary.Remarks), len(results))
	if diagnosed := tally(results); diagnosed != "" {
		summary.Conclusion += fmt.Sprintf(", with seed %d. %s", o.seed, diagnosed)
	}
	if err := summary.Print(os.Stdout); err != nil || len(summary.Remarks) == 0 {
		return err
	}
	return errors.New("something was missed")
}

// tally says how good the diagnoses were, or returns "" if none was expected.
func tally(results []result) string {
	results = slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.grade == nil })
	if len(results) == 0 {
		return ""
	}
	count := func(is func(grade) bool) int {
		return len(slices.DeleteFunc(slices.Clone(results), func(r result) bool { return !is(*r.grade) }))
	}
	return fmt.Sprintf("Of %d diagnoses, %d have the right place, %d name the right rule, setting or process, and %d are wrong", len(results),
		count(func(g grade) bool { return g.placed }), count(func(g grade) bool { return g.named }), count(func(g grade) bool { return g.wrong }))
}

func (r result) label() string {
	if r.miss != "" {
		return "MISSED"
	}
	return "caught"
}

// load returns the items of a list whose names match the focus.
func load[T fmt.Stringer](file, focus string) (items []T, err error) {
	pattern, err := regexp.Compile(focus)
	if err != nil {
		return nil, fmt.Errorf("the focus is not a regular expression: %w", err)
	}
	reader := yamlfile.Reader{What: "a list", MaxMiB: 1}
	documents, err := reader.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 {
		return nil, fmt.Errorf("%s must be one YAML document", file)
	}
	shape := yamlfile.Shape{Origin: file, Subject: "the list", Tag: "yaml"} // a misspelt key would demand less
	if err := shape.Conform(documents[0], reflect.TypeOf(items)); err != nil {
		return nil, err
	}
	if err := documents[0].Decode(&items); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	items = slices.DeleteFunc(items, func(item T) bool { return !pattern.MatchString(item.String()) })
	if len(items) == 0 {
		return nil, fmt.Errorf("the focus %q matches nothing in %s", focus, file)
	}
	return items, nil
}
