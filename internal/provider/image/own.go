package image

import (
	"context"
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider/docker"
)

// ownImages returns the images that a profile lists, as archives.
func (b Builder) ownImages(ctx context.Context, images []string) ([]Archive, error) {
	archives := make([]Archive, len(images))
	for i, image := range images {
		var err error
		if profile.IsArchive(image) {
			archives[i], err = ownArchive(image)
		} else {
			archives[i], err = b.saveOwn(ctx, image)
		}
		if err != nil {
			return nil, fmt.Errorf("the profile's image %s: %w", image, err)
		}
	}
	return archives, nil
}

// KubeProxy returns a profile's own image of kube-proxy, and the name by which pods ask for it.
func (b Builder) KubeProxy(ctx context.Context, image string) (Archive, string, error) {
	name, err := NameOf(image)
	if err != nil {
		return Archive{}, "", err
	}
	archives, err := b.ownImages(ctx, []string{image})
	if err != nil {
		return Archive{}, "", err
	}
	return archives[0], name, nil
}

// NameOf returns the name of a profile's image. An archive must hold just one.
func NameOf(image string) (string, error) {
	if !profile.IsArchive(image) {
		return image, nil
	}
	contents, err := readContents(image)
	if err != nil {
		return "", fmt.Errorf("%s: %w", image, err)
	}
	if len(contents) != 1 || len(contents[0].RepoTags) == 0 {
		return "", fmt.Errorf("%s must hold one image, saved by its name and tag", image)
	}
	return contents[0].RepoTags[0], nil
}

// ownArchive names an archive after its list of contents, in which every layer goes by its digest.
func ownArchive(file string) (Archive, error) {
	contents, err := readContents(file)
	if err != nil {
		return Archive{}, err
	}
	return Archive{Name: fmt.Sprint(contents), Path: file}, nil
}

// saveOwn keys an image by its id, as a developer builds many under one tag.
func (b Builder) saveOwn(ctx context.Context, image string) (Archive, error) {
	id, err := b.present(ctx, image)
	if err != nil {
		return Archive{}, err
	}
	saved := &artifact{
		Entry: b.Store.Entry("saved-image", image, id), task: "save " + image, estimate: 10 * time.Second,
		build: func(ctx context.Context, dir string) error { return saveImage(ctx, image, dir) },
	}
	return Archive{Name: image, Path: saved.File(archiveFile)}, b.make(ctx, saved)
}

// present pulls an image unless the engine has it, and returns its id.
func (b Builder) present(ctx context.Context, image string) (string, error) {
	if err := b.pullUnlessPresent(ctx, image); err != nil {
		return "", err
	}
	return docker.Docker("image", "inspect", "--format", "{{.Id}}", image).Output(ctx)
}
