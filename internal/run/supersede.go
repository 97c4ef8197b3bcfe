package run

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/report"
)

// SupersededSuffix ends the name of a report that was set aside, so that nothing that looks for reports finds it.
const SupersededSuffix = ".superseded"

var reportFiles = []string{report.File, report.JUnitFile, report.PageFile}

// runFolder returns where a run of a profile at a version writes.
func runFolder(artifacts, profileName, kubernetes string, shard report.Shard) report.Folder {
	return report.Folder(filepath.Join(artifacts, profileName+"-"+kubernetes+shard.Suffix()))
}

// folderOf returns where a saved run wrote.
func folderOf(artifacts string, run *report.Run) report.Folder {
	return runFolder(artifacts, run.Profile, run.Kubernetes, run.Shard())
}

// removeOtherSplits removes the earlier runs of the plan's profile and version that were split into another number of
// shards, or not at all. They have other folders than the plan's run, but it replaces them all the same.
func (p plan) removeOtherSplits() error {
	var failures []error
	for _, run := range SavedRuns(p.Artifacts) {
		sameCluster := run.Profile == p.cluster.Profile.Name && run.Kubernetes == p.cluster.Profile.Kubernetes
		if sameCluster && run.Shard().Count != p.Shard.Count {
			f := folderOf(p.Artifacts, run)
			failures = append(failures, removeSuperseded(f), f.Remove())
		}
	}
	return errors.Join(failures...)
}

// SavedRuns returns the runs that are where a later run into artifacts would replace them.
func SavedRuns(artifacts string) []*report.Run {
	var runs []*report.Run
	entries, _ := os.ReadDir(filepath.Clean(artifacts)) // then there are none
	for _, entry := range entries {
		f := report.Folder(filepath.Join(artifacts, entry.Name()))
		run, err := report.Load(f)
		if err == nil && f == folderOf(artifacts, run) {
			runs = append(runs, run)
		}
	}
	return runs
}

// Predecessors returns the saved runs that a run with these options might have replaced, had it started.
// The options may be wrong in any way: the less they tell, the more runs that is.
func (o Options) Predecessors() []*report.Run {
	runs := slices.DeleteFunc(SavedRuns(o.Artifacts), func(run *report.Run) bool {
		return (run.Images == report.ExistingCluster) != o.namesExistingCluster() || !o.Shard.Replaces(run.Shard())
	})
	p, err := o.loadProfile(nil)
	if err != nil {
		fromSameFile := slices.DeleteFunc(slices.Clone(runs), func(run *report.Run) bool {
			return run.Setup == nil || filepath.Clean(run.Setup.ProfileReference) != filepath.Clean(o.Profile)
		})
		if len(fromSameFile) > 0 {
			return fromSameFile
		}
		return runs
	}
	version := cmp.Or(o.Kubernetes, p.Kubernetes)
	if _, err := image.Choose(p, version, string(image.Auto)); err != nil || o.namesExistingCluster() {
		version = "" // which covers all
	}
	return slices.DeleteFunc(runs, func(run *report.Run) bool { return run.Profile != p.Name || !report.Covers(version, run.Kubernetes) })
}

// Supersede keeps the passes of earlier runs from being taken for the results of one that has not started. In their
// place it writes reports that do not pass, and say why. It removes nothing, and returns the folders that it changed.
func Supersede(artifacts string, earlier []*report.Run, why string) ([]report.Folder, error) {
	var changed []report.Folder
	var failures []error
	for _, run := range earlier {
		if run.Gate().Blocks() { // a run in progress is among these
			continue
		}
		f := folderOf(artifacts, run)
		notStarted := &report.Run{
			Profile: run.Profile, Kubernetes: run.Kubernetes, Images: run.Images, Setup: run.Setup, Began: time.Now(), Scenarios: []report.Scenario{},
			StartError: fmt.Sprintf("%s\nThe reports of the earlier run are beside this one, as *%s.", why, SupersededSuffix),
		}
		for i := range run.Repeats {
			notStarted.Repeat = i + 1
			failures = append(failures, replaceReports(f.Repeat(i+1), notStarted))
		}
		notStarted.Repeat = 0
		notStarted.Repeats = run.Repeats
		failures = append(failures, replaceReports(f, notStarted))
		changed = append(changed, f)
	}
	return changed, errors.Join(failures...)
}

func replaceReports(f report.Folder, run *report.Run) error {
	for _, name := range reportFiles {
		if err := SetAside(f.File(name)); err != nil {
			return err
		}
	}
	return write(run, f)
}

// SetAside renames a report that is out of date, if it is there.
func SetAside(file string) error { return unlessMissing(os.Rename(file, file+SupersededSuffix)) }

// removeSuperseded removes what was set aside in a folder and its repeats, whose histories a run is about to replace.
func removeSuperseded(f report.Folder) error {
	folders := []report.Folder{f}
	for number := 1; f.Repeat(number).HoldsRun(); number++ {
		folders = append(folders, f.Repeat(number))
	}
	var failures []error
	for _, folder := range folders {
		for _, name := range reportFiles {
			failures = append(failures, unlessMissing(os.Remove(folder.File(name+SupersededSuffix))))
		}
	}
	return errors.Join(failures...)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
