package provision

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/cache"
	"github.com/netdrill/netdrill/internal/engine"
)

const (
	clusterLabel = cluster.Label
	// toolsLabel, on the network, names an image that has nft, with which the seal can be lifted.
	toolsLabel = "netdrill.tools"
	// cacheLabel, on the network, names the cache that holds the cluster's lock.
	cacheLabel = "netdrill.cache"
	kindLabel  = "io.x-k8s.kind.cluster"

	keptFile = "cluster.json"
	// A bridge's name may have 15 characters, and "netdrill" takes 8.
	idLength = 7
)

// ErrInUse means that another run holds the slot.
var ErrInUse = errors.New("another run is using it")

// Slot is the exclusive right to one cluster name. The kernel releases it if the process dies.
type Slot struct {
	name  string
	dir   string
	store cache.Cache
	lock  *flock.Flock
}

// Acquire takes the slot for a profile at a Kubernetes version.
func Acquire(store cache.Cache, profile, kubernetes string) (*Slot, error) {
	// The cache's path is in the name so that two users of one engine never share a cluster.
	slot, err := acquire(store, "netdrill-"+cache.Key(store.Path(), profile, kubernetes)[:idLength])
	if err != nil {
		return nil, fmt.Errorf("the cluster for %s at %s: %w", profile, kubernetes, err)
	}
	return slot, nil
}

func acquire(store cache.Cache, name string) (*Slot, error) {
	dir := store.Path("clusters", name)
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(dir + ".lock")
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrInUse
	}
	return &Slot{name: name, dir: dir, store: store, lock: lock}, nil
}

// Release gives the slot up. Its cluster stays as it is.
func (s *Slot) Release() { _ = s.lock.Close() } // the process's end would release it too

func (s *Slot) file(name string) string { return filepath.Join(s.dir, name) }

// Clean removes every cluster of this cache that no run is using, and reports on each.
func Clean(ctx context.Context, store cache.Cache, report func(name string, outcome error)) error {
	names, err := engine.List(ctx, "network", "ls", "--filter", "label="+cacheLabel+"="+store.Path(), "--format", "{{.Name}}")
	if err != nil {
		return err
	}
	var failures []error
	for _, name := range names {
		slot, err := acquire(store, name)
		if err == nil {
			err = slot.Remove(ctx)
			slot.Release()
		}
		if report(name, err); !errors.Is(err, ErrInUse) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}
