package report

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// The reports in a folder.
const (
	File        = "report.json"
	JUnitFile   = "junit.xml"
	PageFile    = "report.html"
	SummaryFile = "summary.md"
)

// What a run keeps of each scenario.
const (
	histories = "history"
	logs      = "logs"
	evidence  = "evidence"

	historyExtension = ".json.gz"
)

// Folder is where a run writes: ARTIFACTS/<profile>-<version> with any shard's suffix, or a repeat's numbered folder
// below that.
type Folder string

// File returns the path of one of the reports.
func (f Folder) File(name string) string { return filepath.Join(string(f), name) }

// Repeat returns the folder of a repeat, counting from 1.
func (f Folder) Repeat(number int) Folder { return Folder(f.File(strconv.Itoa(number))) }

// History returns the file that holds a scenario's history.
func (f Folder) History(id string) string { return f.path(histories, id, historyExtension) }

// Log returns the file that holds what its process printed.
func (f Folder) Log(id string) string { return f.path(logs, id, ".log") }

// Evidence returns the folder that holds its evidence.
func (f Folder) Evidence(id string) string { return f.path(evidence, id, "") }

func (f Folder) path(kind, id, extension string) string {
	return filepath.Join(string(f), kind, strings.ReplaceAll(id, "/", "-")+extension)
}

// RealPath returns its absolute path without links, which is the same by whichever path it was reached.
func (f Folder) RealPath() (string, error) {
	path, err := filepath.EvalSymlinks(string(f))
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	// The working folder's name may have links too, and ".." leads out of where they end.
	working, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(working + string(filepath.Separator) + path)
}

// HoldsRun reports whether a run has written its report there.
func (f Folder) HoldsRun() bool {
	_, err := os.Stat(f.File(File))
	return err == nil
}

// historyNames returns the names of the files that are where histories go, and are named like them.
func (f Folder) historyNames() []string {
	names, _ := fs.Glob(os.DirFS(f.File(histories)), "*"+historyExtension) // the pattern is well formed
	return names
}
