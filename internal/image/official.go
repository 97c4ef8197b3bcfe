package image

import (
	"context"
	"path/filepath"
	"runtime"
	"time"

	"github.com/netdrill/netdrill/internal/engine"
)

// officialFlannel is the release that components/flannel.mod pins.
const officialFlannel = "ghcr.io/flannel-io/flannel:v0.28.11"

func (b Builder) officialNode(ctx context.Context, r release) (string, *artifact) {
	return r.OfficialImage, inEngine(ctx, r.OfficialImage, &artifact{
		Entry: b.Store.Entry("official-node", r.OfficialImage), task: "pull the official node image", estimate: time.Minute,
		build: func(ctx context.Context, _ string) error { return engine.Docker("pull", r.OfficialImage).Run(ctx) },
	})
}

// officialImage pulls an image that the nodes need, as they cannot reach a registry themselves.
func (b Builder) officialImage(component, image string) (Archive, *artifact) {
	pulled := &artifact{
		Entry: b.Store.Entry("official-"+component, image, runtime.GOARCH), task: "pull " + image, estimate: 20 * time.Second,
		build: func(ctx context.Context, dir string) error {
			if err := engine.Docker("pull", image).Run(ctx); err != nil {
				return err
			}
			return saveImage(ctx, image, dir)
		},
	}
	return Archive{Name: image, Path: pulled.File(archiveFile)}, pulled
}

// saveImage writes one of the engine's images into a cache entry's folder.
func saveImage(ctx context.Context, image, dir string) error {
	return engine.Docker("save", "--output", filepath.Join(dir, archiveFile), image).Run(ctx)
}
