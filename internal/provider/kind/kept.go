package kind

import (
	"context"
	"encoding/json"
	"os"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/provider/image"
)

// FindKept returns the cluster that netdrill has kept with its API at a server's URL, or nil.
func FindKept(store cache.Cache, server string) *cluster.Cluster {
	slots, _ := os.ReadDir(store.Path(slotsDir)) // without that folder, none was kept
	for _, slot := range slots {
		var found kept
		record, err := os.ReadFile(store.Path(slotsDir, slot.Name(), keptFile))
		if err != nil || json.Unmarshal(record, &found) != nil || found.Cluster == nil {
			continue
		}
		if api, err := found.Cluster.API(); err == nil && api.RESTConfig().Host == server {
			Attach(found.Cluster)
			return found.Cluster
		}
	}
	return nil
}

// Load gives an image to every node of a cluster that this package booted.
func Load(ctx context.Context, c *cluster.Cluster, archive image.Archive) error {
	return loadEverywhere(ctx, c, archive)
}
