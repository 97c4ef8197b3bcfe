package image

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider/docker"
)

// pullNode sees that the engine has the official node image, or says what else the user can do.
func (b Builder) pullNode(ctx context.Context, choice Choice, network profile.CNI) error {
	err := b.pullUnlessPresent(ctx, choice.release.officialImage())
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case onlyOfficial(network):
		return fmt.Errorf("%s %w: %w", network.Name, ErrOnlyOfficial, err)
	default:
		return fmt.Errorf("%w; built images need no registry", err)
	}
}

// officialImage pulls an image that the nodes need, as they cannot reach a registry themselves.
func (b Builder) officialImage(component, image string) (Archive, *artifact) {
	pulled := &artifact{
		Entry: b.Store.Entry("pulled-"+component, image, runtime.GOARCH), task: "pull " + image, estimate: 20 * time.Second,
		build: func(ctx context.Context, dir string) error {
			if err := docker.Docker("pull", image).Run(ctx); err != nil {
				return err
			}
			return saveImage(ctx, image, dir)
		},
	}
	return Archive{Name: image, Path: pulled.File(archiveFile)}, pulled
}

func (b Builder) pullUnlessPresent(ctx context.Context, image string) error {
	if docker.HasImage(ctx, image) {
		return nil
	}
	return b.Log.Step("pull "+image, func() error { return docker.Docker("pull", image).Run(ctx) })
}
