package kind

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/provider/image"
)

// ErrNothingKept means that no earlier run left a cluster in the slot.
var ErrNothingKept = errors.New("no cluster was kept")

// kept is what a later run needs in order to use a cluster again.
type kept struct {
	Fingerprint string           `json:"fingerprint"`
	Cluster     *cluster.Cluster `json:"cluster"`
}

func (s *Slot) writeKept(spec Spec, c *cluster.Cluster) error {
	record, err := json.Marshal(kept{spec.fingerprint(), c})
	if err != nil {
		return err
	}
	return atomicfile.Write(s.file(keptFile), record)
}

// readKept returns the record in a slot's folder, with its cluster attached.
func readKept(dir string) (found kept, err error) {
	record, err := os.ReadFile(filepath.Join(dir, keptFile))
	if err != nil {
		return found, ErrNothingKept
	}
	if json.Unmarshal(record, &found) != nil || found.Cluster == nil {
		return found, ErrSpecDiffers // another version of netdrill wrote it
	}
	Attach(found.Cluster)
	return found, nil
}

// FindKept returns the cluster that netdrill has kept with its API at a server's URL, or nil.
func FindKept(store cache.Cache, server string) *cluster.Cluster {
	slots, _ := os.ReadDir(store.Path(slotsDir)) // without that folder, none was kept
	for _, slot := range slots {
		found, err := readKept(store.Path(slotsDir, slot.Name()))
		if err != nil {
			continue
		}
		if api, err := found.Cluster.API(); err == nil && api.RESTConfig().Host == server {
			return found.Cluster
		}
	}
	return nil
}

// Load gives an image to every node of a cluster that this package booted.
func Load(ctx context.Context, c *cluster.Cluster, archive image.Archive) error {
	return loadEverywhere(ctx, c, archive)
}
