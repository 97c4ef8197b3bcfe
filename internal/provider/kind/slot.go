package kind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/base/cache"
)

const (
	// clusterLabel marks the network, and the containers that are not kind's, with their cluster's name.
	clusterLabel = "netdrill.cluster"
	// toolsLabel, on the network, names an image that has nft, with which the seal can be lifted.
	toolsLabel = "netdrill.tools"
	// cacheLabel, on the network, names the cache that holds the cluster's lock.
	cacheLabel = "netdrill.cache"
	// disposableLabel, on the network, says whether the cluster was to end with its run.
	disposableLabel = "netdrill.disposable"
	kindLabel       = "io.x-k8s.kind.cluster"

	slotsDir = "clusters"
	keptFile = "cluster.json"
	// A bridge's name may have 15 characters, and "netdrill" takes 8.
	idLength = 7

	lockPoll = 200 * time.Millisecond
	// orphanTimeout is how long the scenarios of a killed run get to heal their faults.
	orphanTimeout = 3 * time.Minute
)

// ErrInUse means that another run holds the slot.
var ErrInUse = errors.New("another run is using it")

// ErrSpecDiffers means that the slot's kept cluster is not the one that a run asks for.
var ErrSpecDiffers = errors.New("its profile, version or images differ")

// Slot is the exclusive right to one cluster name. The kernel releases it if the process dies.
type Slot struct {
	// Keep spares the cluster that it boots from Sweep.
	Keep bool

	name  string
	dir   string
	store cache.Cache
	lock  *flock.Flock
	// spared is the slot that this one stands in for, if any.
	spared *Slot
}

// Acquire takes the slot for a profile at a Kubernetes version.
func Acquire(ctx context.Context, store cache.Cache, profile, kubernetes string) (*Slot, error) {
	turn, err := takeTurn(ctx, store)
	if err != nil {
		return nil, err
	}
	defer turn.Close()
	// The cache's path is in the name so that two users of one engine never share a cluster.
	slot, err := acquire(ctx, store, "netdrill-"+cache.Key(store.Path(), profile, kubernetes)[:idLength])
	if err != nil {
		return nil, fmt.Errorf("the cluster for %s at %s: %w", profile, kubernetes, err)
	}
	return slot, nil
}

// Beside takes a second slot, for a run that must leave this one's cluster as it is. Its cluster is not to be kept, and
// releasing it releases both.
func (s *Slot) Beside(ctx context.Context) (*Slot, error) {
	second, err := Acquire(ctx, s.store, s.name, "a second cluster")
	if err != nil {
		return nil, err
	}
	second.spared = s
	return second, nil
}

// takeTurn keeps a run from meeting a slot that is taken only for being cleaned.
func takeTurn(ctx context.Context, store cache.Cache) (*flock.Flock, error) {
	if err := os.MkdirAll(store.Path(slotsDir), 0o700); err != nil {
		return nil, err
	}
	turn := flock.New(store.Path(slotsDir, "turn.lock"))
	_, err := turn.TryLockContext(ctx, lockPoll)
	return turn, err
}

func acquire(ctx context.Context, store cache.Cache, name string) (*Slot, error) {
	dir := store.Path(slotsDir, name)
	lock := flock.New(dir + ".lock")
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrInUse
	}
	s := &Slot{name: name, dir: dir, store: store, lock: lock}
	ctx, cancel := cluster.WithTimeout(ctx, orphanTimeout)
	defer cancel()
	scenarios := flock.New(s.scenarioLock())
	defer scenarios.Close()
	if _, err := scenarios.TryLockContext(ctx, lockPoll); err != nil {
		s.Release()
		return nil, fmt.Errorf("wait for the scenarios of a killed run to end: %w", cmp.Or(context.Cause(ctx), err))
	}
	return s, nil
}

// scenarioLock is the file on which each scenario's process holds a shared lock. One that outlives its run would
// otherwise heal its faults in the next run's cluster, and write among that run's histories.
func (s *Slot) scenarioLock() string { return s.dir + ".scenarios.lock" }

// Release gives the slot up. Its cluster stays as it is.
func (s *Slot) Release() {
	_ = s.lock.Close() // the process's end would release it too
	if s.spared != nil {
		s.spared.Release()
	}
}

func (s *Slot) file(name string) string { return filepath.Join(s.dir, name) }
