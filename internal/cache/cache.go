// Package cache keeps what netdrill builds, outside any checkout, named by a hash of what it was built from.
package cache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// DirVariable names the environment variable that moves the cache.
const DirVariable = "NETDRILL_CACHE"

const lockPoll = 200 * time.Millisecond

// Cache is the folder that holds build results and the state of running clusters.
type Cache struct{ root string }

// Open returns the user's cache, and creates its folder if need be.
func Open() (Cache, error) {
	root := os.Getenv(DirVariable)
	if root == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return Cache{}, fmt.Errorf("no cache folder (set %s): %w", DirVariable, err)
		}
		root = filepath.Join(base, "netdrill")
	}
	root, err := filepath.Abs(root)
	if err == nil {
		err = os.MkdirAll(filepath.Join(root, "builds"), 0o755)
	}
	if err != nil {
		return Cache{}, fmt.Errorf("cannot use the cache folder (set %s): %w", DirVariable, err)
	}
	return Cache{root}, nil
}

// Path returns the path of a file or folder in the cache.
func (c Cache) Path(elements ...string) string {
	return filepath.Join(append([]string{c.root}, elements...)...)
}

// Entry returns the build result called name that depends on exactly the given inputs.
func (c Cache) Entry(name string, inputs ...string) Entry {
	key := Key(inputs...)
	return Entry{Key: key, Dir: c.Path("builds", name+"-"+key)}
}

// Abandoned reports whether a build of an entry was started in this cache, and no process is at work on it.
func (c Cache) Abandoned(name, key string) bool {
	lock := flock.New(c.Path("builds", name+"-"+key+".lock"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, _ := lock.TryLock() // fails if there is no such lock
	return free
}

// Key is a short hash of inputs.
func Key(inputs ...string) string {
	hash := sha256.New()
	for _, input := range inputs {
		fmt.Fprintf(hash, "%d:%s", len(input), input)
	}
	return hex.EncodeToString(hash.Sum(nil))[:12]
}

// Entry is one build result: a folder that exists whole or not at all.
type Entry struct {
	Key string
	Dir string
}

// Exists reports whether the entry has been built.
func (e Entry) Exists() bool {
	_, err := os.Stat(e.Dir)
	return err == nil
}

// File returns the path of one of the entry's files.
func (e Entry) File(name string) string { return filepath.Join(e.Dir, name) }

// Fill has build write the entry into an empty folder, unless it exists or another process builds it first.
func (e Entry) Fill(ctx context.Context, build func(dir string) error) error {
	if e.Exists() {
		return nil
	}
	lock := flock.New(e.Dir + ".lock")
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return fmt.Errorf("wait for another run to build %s: %w", e.Dir, err)
	}
	defer lock.Close()
	if e.Exists() {
		return nil
	}

	partial := e.Dir + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	if err := os.Mkdir(partial, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	if err := build(partial); err != nil {
		return err
	}
	return os.Rename(partial, e.Dir)
}
