package image

import (
	"context"
	"path/filepath"
	"runtime"
	"time"

	"github.com/netdrill/netdrill/internal/provider/docker"
)

func (b Builder) officialNode(ctx context.Context, r release) (string, *artifact) {
	image := r.officialImage()
	return image, inEngine(ctx, image, &artifact{
		Entry: b.Store.Entry("official-node", image), task: "pull the official node image", estimate: time.Minute,
		build: func(ctx context.Context, _ string) error { return docker.Docker("pull", image).Run(ctx) },
	})
}

// officialImage pulls an image that the nodes need, as they cannot reach a registry themselves.
func (b Builder) officialImage(component, image string) (Archive, *artifact) {
	pulled := &artifact{
		Entry: b.Store.Entry("official-"+component, image, runtime.GOARCH), task: "pull " + image, estimate: 20 * time.Second,
		build: func(ctx context.Context, dir string) error {
			if err := docker.Docker("pull", image).Run(ctx); err != nil {
				return err
			}
			return saveImage(ctx, image, dir)
		},
	}
	return Archive{Name: image, Path: pulled.File(archiveFile)}, pulled
}

// saveImage writes one of the engine's images into a cache entry's folder.
func saveImage(ctx context.Context, image, dir string) error {
	return docker.Docker("save", "--output", filepath.Join(dir, archiveFile), image).Run(ctx)
}
