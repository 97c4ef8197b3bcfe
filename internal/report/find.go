package report

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Find loads the runs that are anywhere below some folders, each repeat as one, and says what it could not read.
// It follows links and looks inside runs' folders, and returns a run once however many paths lead to it.
// A run's report.json stands for its folder.
func Find(dirs ...string) (runs []*Run, problems []error) {
	s := search{walked: map[string]bool{}, loaded: map[string]*Run{}}
	for _, dir := range dirs {
		if filepath.Base(dir) == File {
			dir = filepath.Dir(dir)
		}
		s.walk(Folder(filepath.Clean(dir)))
	}
	return s.runs, s.problems
}

// FindSome is Find for folders that must each hold a run.
func FindSome(dirs ...string) (runs []*Run, problems []error) {
	runs, problems = Find(dirs...)
	for _, dir := range dirs {
		// Each alone, as a folder that lies within another adds nothing to a search of both.
		own := runs
		unread := problems
		if len(dirs) > 1 {
			own, unread = Find(dir)
		}
		if len(own)+len(unread) == 0 {
			problems = append(problems, fmt.Errorf("there is no %s in or below %s", File, dir))
		}
	}
	return runs, problems
}

// search is one walk through some folders. Its maps are keyed by each folder's real path.
type search struct {
	runs     []*Run
	problems []error

	walked map[string]bool
	// loaded has nil for a report that could not be read.
	loaded map[string]*Run
}

func (s *search) walk(f Folder) {
	path, err := f.RealPath()
	if err != nil {
		s.problems = append(s.problems, err)
		return
	}
	if s.walked[path] {
		return
	}
	s.walked[path] = true

	if f.HoldsRun() {
		s.load(f, path)
	} else if len(f.historyNames()) > 0 {
		s.problems = append(s.problems, fmt.Errorf("%s has histories, but not the %s that says which there should be", f, File))
	}
	entries, err := os.ReadDir(string(f))
	if err != nil {
		s.problems = append(s.problems, err)
	}
	for _, entry := range entries {
		below := f.File(entry.Name())
		if entry.IsDir() || entry.Type() == fs.ModeSymlink && s.leadsToFolder(below) {
			s.walk(Folder(below))
		}
	}
}

func (s *search) leadsToFolder(link string) bool {
	target, err := os.Stat(link)
	if err != nil {
		s.problems = append(s.problems, fmt.Errorf("a link that may have led to a run cannot be followed: %w", err))
		return false
	}
	return target.IsDir()
}

// load adds a folder's run, or its repeats, unless they have been added. It returns nil for what it cannot read.
func (s *search) load(f Folder, path string) *Run {
	if run, seen := s.loaded[path]; seen {
		return run
	}
	run, err := Load(f)
	s.loaded[path] = run
	switch {
	case err != nil:
		s.problems = append(s.problems, err)
	case run.Repeats > 0:
		s.loadRepeats(f, run)
	default:
		s.runs = append(s.runs, run)
	}
	return run
}

// loadRepeats stops at the first that is missing. The walk still finds any that follow.
func (s *search) loadRepeats(f Folder, whole *Run) {
	var repeats []*Run
	for number := 1; number <= whole.Repeats; number++ {
		path, err := f.Repeat(number).RealPath()
		if err != nil {
			s.problems = append(s.problems, fmt.Errorf("repeat %d of %d: %w", number, whole.Repeats, err))
			return
		}
		repeat := s.load(f.Repeat(number), path)
		if repeat == nil {
			return
		}
		repeats = append(repeats, repeat)
	}
	blocks := func(run *Run) bool { return run.Gate().Blocks() }
	if blocks(whole) && !slices.ContainsFunc(repeats, blocks) {
		s.problems = append(s.problems, fmt.Errorf("%s has the verdict %s, which none of its repeats has", f.File(File), whole.Gate()))
	}
}
