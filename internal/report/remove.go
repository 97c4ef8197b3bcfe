package report

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// SummaryMark starts the summary.md that `netdrill report` writes. Markdown does not show it.
const SummaryMark = "<!-- written by netdrill report -->\n"

// signatures match the start of each report as any release of netdrill writes it. Other tools use the same names.
var signatures = map[string]*regexp.Regexp{
	File:        regexp.MustCompile(`^\{\s*"schemaVersion": \d+,\s*"profile":`),
	JUnitFile:   regexp.MustCompile(`<testsuite name="netdrill [^"]*" package="netdrill"`),
	PageFile:    regexp.MustCompile(` · netdrill</title>`),
	SummaryFile: regexp.MustCompile(`^(` + SummaryMark + `|### [A-Z]+: \d+ of \d+ runs passed)`),
}

var historySignature = regexp.MustCompile(`^\{"schemaVersion":\d+,"scenario":`)

// signatureWithin is how many bytes into a file its signature is looked for.
const signatureWithin = 4096

func startsLike(content io.Reader, signature *regexp.Regexp) bool {
	start, _ := io.ReadAll(io.LimitReader(content, signatureWithin)) // a file that was cut short still has its start
	return signature.Match(start)
}

// wrote reports whether netdrill wrote the report of that name. It writes no links.
func (f Folder) wrote(name string) bool {
	info, err := os.Lstat(f.File(name))
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(f.File(name))
	if err != nil {
		return false
	}
	defer file.Close()
	return startsLike(file, signatures[name])
}

// CheckReplaceable returns an error if writing some reports there would destroy what netdrill did not write.
func (f Folder) CheckReplaceable(names ...string) error {
	for _, name := range names {
		info, err := os.Lstat(f.File(name))
		if err != nil || info.Mode().IsRegular() && info.Size() == 0 {
			continue
		}
		if !f.wrote(name) {
			return fmt.Errorf("netdrill did not write %s, and will not replace it: move it, or choose another folder", f.File(name))
		}
	}
	return nil
}

// RemoveReports removes those of some reports that netdrill wrote.
func (f Folder) RemoveReports(names ...string) (err error) {
	for _, name := range names {
		if f.wrote(name) {
			err = errors.Join(err, os.Remove(f.File(name)))
		}
	}
	return err
}

// Withdraw removes a run's reports, for when they are out of date and cannot be replaced.
func (f Folder) Withdraw() error { return f.RemoveReports(File, JUnitFile, PageFile) }

// Remove removes all that a run wrote, and the folder too unless something else is in it.
func (f Folder) Remove() error {
	err := errors.Join(f.Clear(), f.Withdraw())
	removeIfEmpty(string(f))
	return err
}

// Clear removes what an earlier run and its repeats wrote, so that none of it can be taken for the next one's. It
// leaves the folder's own reports, which are replaced and so never missing, and whatever is not netdrill's.
func (f Folder) Clear() error {
	err := f.removeRecords()
	// From the last, so that being killed leaves no gap behind which some would stay.
	for _, repeat := range slices.Backward(f.repeats()) {
		err = errors.Join(err, repeat.removeRecords(), repeat.Withdraw())
		removeIfEmpty(string(repeat))
	}
	return err
}

// repeats returns the folders from 1 up to the first number that has none, but for those without a report of netdrill's.
func (f Folder) repeats() (found []Folder) {
	for number := 1; ; number++ {
		info, err := os.Lstat(string(f.Repeat(number)))
		if err != nil {
			return found
		}
		if info.IsDir() && f.Repeat(number).wrote(File) {
			found = append(found, f.Repeat(number))
		}
	}
}

// removeRecords removes the history, the log and the evidence of each scenario that the folder's report names or that
// has left a history.
func (f Folder) removeRecords() (err error) {
	ids := append(f.withHistories(), "cluster/boot")
	if run, loadErr := Load(f); loadErr == nil {
		ids = append(ids, IDs(run)...)
	}
	for _, id := range ids {
		if !filepath.IsLocal(id) || filepath.Clean(id) == "." { // its evidence would be a folder further up
			continue
		}
		err = errors.Join(err, os.RemoveAll(f.Evidence(id)), removeFile(f.Log(id)), removeFile(f.History(id)))
	}
	for _, kind := range []string{histories, logs, evidence} {
		removeIfEmpty(f.File(kind))
	}
	return err
}

// withHistories returns the scenarios that have left a history, with their ids as the names of files have them.
func (f Folder) withHistories() (ids []string) {
	for _, name := range f.historyNames() {
		id := strings.TrimSuffix(name, historyExtension)
		if isHistory(f.History(id)) {
			ids = append(ids, id)
		}
	}
	return ids
}

func isHistory(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	content, err := gzip.NewReader(file)
	return err == nil && startsLike(content, historySignature)
}

func removeFile(name string) error {
	if err := os.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// removeIfEmpty is not os.Remove, which would also take a user's file or link of that name.
func removeIfEmpty(dir string) { _ = syscall.Rmdir(dir) }
