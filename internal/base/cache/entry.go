package cache

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/netdrill/netdrill/internal/base/atomicfile"
)

const (
	lockPoll = 200 * time.Millisecond
	// partialInfix is in the name of the folder that a build writes to.
	partialInfix = ".partial"
)

// Entry is one build result: a folder that exists whole or not at all, and a checksum of it.
type Entry struct {
	Key string
	Dir string
}

// Exists reports whether the entry has been built, whatever has happened to it since.
func (e Entry) Exists() bool {
	_, err := os.Stat(e.Dir)
	return err == nil
}

// Intact reads the entry, and reports whether it is just as it was built.
func (e Entry) Intact() bool {
	recorded, err := os.ReadFile(e.sumFile())
	if err != nil {
		return false
	}
	sum, err := checksum(e.Dir)
	return err == nil && sum == string(recorded)
}

// File returns the path of one of the entry's files.
func (e Entry) File(name string) string { return filepath.Join(e.Dir, name) }

func (e Entry) sumFile() string { return e.Dir + ".sum" }

// Fill has build write the entry into an empty folder, unless it is intact or another process builds it first.
func (e Entry) Fill(ctx context.Context, build func(dir string) error) error {
	lock := flock.New(e.Dir + ".lock")
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return fmt.Errorf("wait for another run to build %s: %w", e.Dir, err)
	}
	defer lock.Close()
	if e.Intact() {
		return nil
	}

	// A folder of its own, as the programs of a killed build may still be writing to theirs.
	partial, err := os.MkdirTemp(filepath.Dir(e.Dir), filepath.Base(e.Dir)+partialInfix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	if err := errors.Join(os.Chmod(partial, 0o755), os.RemoveAll(e.Dir)); err != nil {
		return err
	}
	if err := build(partial); err != nil {
		return err
	}
	sum, err := checksum(partial)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(e.sumFile(), []byte(sum)); err != nil {
		return err
	}
	return os.Rename(partial, e.Dir)
}

// checksum covers the names and content of a folder's files. It guards against accidents only, so it can be quick.
func checksum(dir string) (string, error) {
	const ownerMayRun = 0o100
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	folder := os.DirFS(dir)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := folder.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return err
		}
		fmt.Fprintln(sum, name, info.Size(), info.Mode()&ownerMayRun)
		_, err = io.Copy(sum, file)
		return err
	})
	return fmt.Sprintf("%08x\n", sum.Sum32()), err
}
