package report

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Load reads the report in a folder. It refuses whatever it might otherwise mistake for a pass.
func Load(f Folder) (*Run, error) {
	file := f.File(File)
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var run Run
	err = json.Unmarshal(text, &run)
	switch {
	case run.SchemaVersion > SchemaVersion:
		return nil, fmt.Errorf("%s has format %d, and this netdrill reads up to %d: use a newer one", file, run.SchemaVersion, SchemaVersion)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged or cut short: %w", file, err)
	case run.SchemaVersion < 1:
		return nil, fmt.Errorf("%s is not a report of netdrill's: it has no schemaVersion", file)
	}
	for i, scenario := range run.Scenarios {
		if !slices.Contains(gravestFirst, scenario.Verdict) {
			return nil, fmt.Errorf("%s gives %q the unknown verdict %q", file, scenario.ID, scenario.Verdict)
		}
		if slices.ContainsFunc(scenario.Measurements, func(m Measurement) bool { return m.DeadlineSeconds == nil && m.NotBeforeSeconds == nil }) {
			return nil, fmt.Errorf("%s is damaged: a measurement of %q has no deadline", file, scenario.ID)
		}
		if run.Scenarios[i].Folder = f; scenario.Again == "" { // the first reports had it only in the reason
			_, run.Scenarios[i].Again, _ = strings.Cut(scenario.Reason, againLabel)
		}
	}
	return &run, nil
}

// Find loads the runs that are anywhere below a folder, each repeat as one, and says what it could not read.
// A run's report.json stands for its folder.
func Find(dir string) (runs []*Run, problems []error) {
	if filepath.Base(dir) == File {
		dir = filepath.Dir(dir)
	}
	// The separator makes a link to a folder count as that folder.
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch f := Folder(filepath.Clean(path)); {
		case err != nil:
			problems = append(problems, err)
		case entry.IsDir() && f.HoldsRun():
			found, err := f.runs()
			if runs = append(runs, found...); err != nil {
				problems = append(problems, err)
			}
			return fs.SkipDir
		case entry.IsDir() && f.holdsHistories():
			problems = append(problems, fmt.Errorf("%s has histories, but not the %s that says which there should be", f, File))
			return fs.SkipDir
		}
		return nil
	}) // which returns only what the function does
	return runs, problems
}

// FindSome is Find for a folder that must hold a run.
func FindSome(dir string) (runs []*Run, problems []error) {
	if runs, problems = Find(dir); len(runs)+len(problems) == 0 {
		return nil, []error{fmt.Errorf("there is no %s in or below %s", File, dir)}
	}
	return runs, problems
}

func (f Folder) runs() (runs []*Run, err error) {
	run, err := Load(f)
	if err != nil {
		return nil, err
	}
	if run.Repeats == 0 {
		return []*Run{run}, nil
	}
	for i := range run.Repeats {
		repeat, err := Load(f.Repeat(i + 1))
		if err != nil {
			return runs, fmt.Errorf("repeat %d of %d: %w", i+1, run.Repeats, err)
		}
		runs = append(runs, repeat)
	}
	return runs, nil
}

func (f Folder) holdsHistories() bool {
	found, _ := fs.Glob(os.DirFS(f.File(histories)), "*.json.gz") // the pattern is well formed
	return len(found) > 0
}
