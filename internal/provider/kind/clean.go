package kind

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/provider/docker"
)

// Clean removes every cluster of this cache that no run is using, and reports on each.
func Clean(ctx context.Context, store cache.Cache, report func(name string, outcome error)) error {
	return clean(ctx, store, report)
}

// Sweep is Clean for only those that killed runs have left, and nobody asked to keep.
func Sweep(ctx context.Context, store cache.Cache, report func(name string, outcome error)) error {
	return clean(ctx, store, report, "--filter", "label="+disposableLabel+"=true")
}

func clean(ctx context.Context, store cache.Cache, report func(name string, outcome error), filters ...string) error {
	turn, err := takeTurn(ctx, store)
	if err != nil {
		return err
	}
	defer turn.Close()
	names, err := docker.List(ctx, append([]string{"network", "ls", "--filter", "label=" + cacheLabel + "=" + store.Path(), "--format", "{{.Name}}"}, filters...)...)
	if err != nil {
		return err
	}
	var failures []error
	for _, name := range names {
		slot, err := acquire(ctx, store, name)
		if err == nil {
			err = slot.Remove(ctx)
			slot.Release()
		}
		report(name, err)
		if !errors.Is(err, ErrInUse) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

// AnyLeft reports whether the cache knows of a cluster. It needs no engine.
func AnyLeft(store cache.Cache) bool {
	slots, _ := os.ReadDir(store.Path(slotsDir)) // none, then
	return slices.ContainsFunc(slots, os.DirEntry.IsDir)
}
