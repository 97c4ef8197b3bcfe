// Package cache keeps what netdrill builds, outside any checkout, named by a hash of what it was built from.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// DirVariable names the environment variable that moves the cache.
const DirVariable = "NETDRILL_CACHE"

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
func (c Cache) Abandoned(name, key string) bool { return c.abandoned(name + "-" + key) }

func (c Cache) abandoned(folder string) bool {
	lock := flock.New(c.Path("builds", folder+".lock"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, _ := lock.TryLock() // fails if there is no such lock
	return free
}

// Clean removes what killed builds have left.
func (c Cache) Clean() (err error) {
	entries, _ := os.ReadDir(c.Path("builds")) // a folder that cannot be read has nothing to remove
	for _, entry := range entries {
		if name, _, unfinished := strings.Cut(entry.Name(), partialInfix); unfinished && c.abandoned(name) {
			err = errors.Join(err, os.RemoveAll(c.Path("builds", entry.Name())))
		}
	}
	return err
}

// Key is a short hash of inputs.
func Key(inputs ...string) string {
	hash := sha256.New()
	for _, input := range inputs {
		fmt.Fprintf(hash, "%d:%s", len(input), input)
	}
	return hex.EncodeToString(hash.Sum(nil))[:12]
}
