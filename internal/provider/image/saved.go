package image

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/netdrill/netdrill/internal/provider/docker"
)

// saveImage writes one of the engine's images into a cache entry's folder.
func saveImage(ctx context.Context, image, dir string) error {
	archive := filepath.Join(dir, archiveFile)
	if err := docker.Docker("save", "--output", archive, image).Run(ctx); err != nil {
		return err
	}
	_, err := readContents(archive)
	return err
}

// readContents returns the list of an archive's images, if it holds every part of them. `docker save` can leave
// layers out and still succeed.
func readContents(archive string) (tarball.Manifest, error) {
	contents, err := tarball.LoadManifest(func() (io.ReadCloser, error) { return os.Open(archive) })
	if err != nil {
		return nil, fmt.Errorf("it is not an archive that `docker save` wrote: %w", err)
	}
	held, err := filesIn(archive)
	if err != nil {
		return nil, fmt.Errorf("the archive is damaged: %w", err)
	}
	for _, image := range contents {
		for _, part := range append([]string{image.Config}, image.Layers...) {
			if !held[path.Clean(part)] {
				return nil, fmt.Errorf("the archive lacks %s. With the containerd image store, `docker save` leaves out the layers that "+
					"came with another image (moby#49473): remove both images and pull this one first", part)
			}
		}
	}
	return contents, nil
}

func filesIn(archive string) (map[string]bool, error) {
	file, err := os.Open(archive)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names := map[string]bool{}
	for entries := tar.NewReader(file); ; {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return names, nil
		} else if err != nil {
			return nil, err
		}
		names[path.Clean(entry.Name)] = true
	}
}
