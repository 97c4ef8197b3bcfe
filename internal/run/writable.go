package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Writable says why reports could not be written in a folder, if they could not. It leaves nothing behind.
func Writable(artifacts string) error { return unwritable(artifacts, tryWriting(artifacts)) }

var errUnwritable = errors.New("cannot write to the artifacts folder")

// unwritable explains an error, if there was one.
func unwritable(artifacts string, err error) error {
	if err != nil {
		return fmt.Errorf("%w %q: %w", errUnwritable, artifacts, err)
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
