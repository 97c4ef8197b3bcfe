// Package atomicfile writes files so that a reader never finds half of one.
package atomicfile

import (
	"os"
	"path/filepath"
)

// Write replaces a file with content, and makes its folder if need be.
func Write(file string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	partial := file + ".partial"
	defer os.Remove(partial)
	if err := os.WriteFile(partial, content, 0o644); err != nil {
		return err
	}
	return os.Rename(partial, file)
}
