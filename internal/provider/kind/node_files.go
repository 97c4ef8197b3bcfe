package kind

import (
	"archive/tar"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/netdrill/netdrill/framework/profile"
)

// nodeFilesPath is the folder of the node image in which confine.sh looks for an archive with its node's hostname.
const nodeFilesPath = "/netdrill-files"

// packNodeFiles writes an archive for each node that has files, and returns their folder, or "" if there are none.
func (b *boot) packNodeFiles() (folder string, err error) {
	for _, node := range b.cluster.Nodes {
		files := b.spec.Profile.Kind.Nodes[node.Name].Files
		if len(files) == 0 {
			continue
		}
		folder = b.slot.file("node-files")
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return "", err
		}
		archive, err := os.Create(filepath.Join(folder, node.Hostname+".tar"))
		if err != nil {
			return "", err
		}
		if err := errors.Join(writeArchive(archive, files), archive.Close()); err != nil {
			return "", err
		}
	}
	return folder, nil
}

// digestNodeFiles sums up what the nodes' files hold, so that a kept cluster with other ones is not reused.
func digestNodeFiles(p profile.Profile) (string, error) {
	sum := sha256.New()
	for _, node := range p.Nodes.Names() {
		if err := writeArchive(sum, p.Kind.Nodes[node].Files); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

func writeArchive(out io.Writer, files []profile.NodeFile) error {
	archive := tar.NewWriter(out)
	for _, file := range files {
		if err := addFile(archive, file); err != nil {
			return fmt.Errorf("copy the kind config's extraMounts: %w", err)
		}
	}
	return archive.Close()
}

func addFile(archive *tar.Writer, file profile.NodeFile) error {
	content, err := os.Open(file.Source)
	if err != nil {
		return err
	}
	defer content.Close()
	info, err := content.Stat()
	if err != nil {
		return err
	}
	header := &tar.Header{Name: strings.TrimPrefix(file.Target, "/"), Mode: int64(info.Mode().Perm()), Size: info.Size()}
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.Copy(archive, content)
	return err
}
