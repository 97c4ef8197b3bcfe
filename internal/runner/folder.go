package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// folder is where a run writes: ARTIFACTS/<profile>-<version>.
type folder string

func newFolder(p plan) folder {
	return folder(filepath.Join(p.Artifacts, p.profile.Name+"-"+p.images.Version()))
}

func (f folder) history(id string) string  { return f.path("history", id, ".json.gz") }
func (f folder) log(id string) string      { return f.path("logs", id, ".log") }
func (f folder) evidence(id string) string { return f.path("evidence", id, "") }

func (f folder) path(kind, id, extension string) string {
	return filepath.Join(string(f), kind, strings.ReplaceAll(id, "/", "-")+extension)
}

// reset removes what an earlier run wrote, so that none of it can be taken for this one's, and nothing else.
func (f folder) reset() error {
	var failures []error
	for _, kind := range []string{"history", "logs", "evidence"} {
		failures = append(failures, os.RemoveAll(filepath.Join(string(f), kind)))
	}
	return errors.Join(append(failures, os.MkdirAll(filepath.Join(string(f), "logs"), 0o755))...)
}

// Writable says why reports could not be written in a folder, if they could not. It leaves nothing behind.
func Writable(artifacts string) error {
	if err := tryWriting(artifacts); err != nil {
		return fmt.Errorf("cannot write to the artifacts folder %q: %w", artifacts, err)
	}
	return nil
}

// tryWriting tries dir, or the nearest folder above it that exists.
func tryWriting(dir string) error {
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return tryWriting(filepath.Dir(dir))
	}
	trial, err := os.MkdirTemp(dir, ".netdrill-")
	if err != nil {
		return err
	}
	return os.Remove(trial)
}
