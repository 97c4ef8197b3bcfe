package image

import (
	"archive/tar"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const archiveFile = "image.tar"

// container describes an image of a few programs.
type container struct {
	// tagPrefix goes before the key in the image's tag, for a component whose version is read from there.
	tagPrefix  string
	tools      string            // the tools file system to start from, if any
	base       string            // a complete file system to start from, in place of tools
	programs   map[string]string // path in the image → file or folder on the host
	links      map[string]string // path in the image → where it points
	entrypoint []string
	// architecture is this machine's if it is empty.
	architecture string
}

// toolLinks are the names that installing the tools' packages would have made. kind's nodes follow the engine's
// iptables backend, which is nft on every distribution that can build these images.
func toolLinks() map[string]string {
	links := map[string]string{}
	for _, applet := range []string{"sh", "cat", "mv", "sleep", "timeout"} {
		links["/bin/"+applet] = "busybox"
	}
	for _, tool := range []string{"iptables", "ip6tables"} {
		for _, suffix := range []string{"", "-save", "-restore"} {
			links["/usr/sbin/"+tool+suffix] = "xtables-nft-multi"
		}
	}
	return links
}

// writeArchive writes images, by name, to one archive in which they share their layers.
func writeArchive(file string, containers map[string]container) error {
	images := map[name.Reference]v1.Image{}
	for reference, c := range containers {
		tag, err := name.NewTag(reference)
		if err != nil {
			return err
		}
		images[tag], err = c.image()
		if err != nil {
			return fmt.Errorf("assemble %s: %w", reference, err)
		}
	}
	return tarball.MultiRefWriteToFile(file, images)
}

func (c container) image() (v1.Image, error) {
	var layers []v1.Layer
	links := map[string]string{}
	if file := cmp.Or(c.tools, c.base); file != "" {
		base, err := tarball.LayerFromFile(file, tarball.WithCompressedCaching)
		if err != nil {
			return nil, err
		}
		layers = append(layers, base)
	}
	if c.tools != "" {
		links = toolLinks()
	}
	maps.Copy(links, c.links)
	var content bytes.Buffer
	if err := writeTar(&content, c.programs, links); err != nil {
		return nil, err
	}
	top, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(content.Bytes())), nil
	}, tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: cmp.Or(c.architecture, runtime.GOARCH), RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Entrypoint: c.entrypoint, Env: []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, append(layers, top)...)
}

// writeTar writes executable files and symbolic links, in an order and with times that never vary.
func writeTar(w io.Writer, programs, links map[string]string) error {
	archive := tar.NewWriter(w)
	for _, path := range slices.Sorted(maps.Keys(programs)) {
		err := filepath.WalkDir(programs[path], func(file string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			return addFile(archive, path+strings.TrimPrefix(file, programs[path]), file)
		})
		if err != nil {
			return err
		}
	}
	for _, path := range slices.Sorted(maps.Keys(links)) {
		link := &tar.Header{Typeflag: tar.TypeSymlink, Name: strings.TrimPrefix(path, "/"), Linkname: links[path], Mode: 0o777}
		if err := archive.WriteHeader(link); err != nil {
			return err
		}
	}
	return archive.Close()
}

func addFile(archive *tar.Writer, path, file string) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := archive.WriteHeader(&tar.Header{Name: strings.TrimPrefix(path, "/"), Mode: 0o755, Size: int64(len(content))}); err != nil {
		return err
	}
	_, err = archive.Write(content)
	return err
}
