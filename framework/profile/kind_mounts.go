package profile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
)

// A node gets a copy of what a kind config would mount. A real mount, even a read-only one, would let it reach the
// sockets in a folder, and a writable one would leave root's files among the user's.

// NodeFile is a regular file of this machine, and where a node has its copy.
type NodeFile struct{ Source, Target string }

// The most that one mount may hold.
const (
	maxMountMiB     = 256
	maxMountEntries = 10_000
)

var (
	// kernelFolders hold no ordinary files, or are the host's own in every node.
	kernelFolders = []string{"/proc", "/sys", "/dev", "/lib/modules", "/usr/lib/modules"}
	// confinementFiles make containerd keep privileged pods from the host's settings.
	confinementFiles = []string{"/etc/containerd/config.toml", "/etc/containerd/cri-base.json"}
)

// takeMount returns the files to copy for a mount, and says what becomes of it.
func (k *kindConfig) takeMount(key string, mount v1alpha4.Mount) []NodeFile {
	files, err := mountedFiles(resolve(filepath.Dir(k.file), mount.HostPath), path.Clean(mount.ContainerPath))
	if err != nil {
		k.override(key, "the mount at %q is left out: %v", mount.ContainerPath, err)
		return nil
	}
	k.override(key, "%q is a copy of %q and no mount, so that the node cannot change your files", mount.ContainerPath, mount.HostPath)
	return files
}

func mountedFiles(hostPath, target string) ([]NodeFile, error) {
	if hostPath == "" || !path.IsAbs(target) {
		return nil, errors.New("it needs a hostPath and an absolute containerPath")
	}
	source, err := filepath.EvalSymlinks(hostPath)
	if err != nil {
		return nil, err
	}
	if source == "/" || inKernelFolder(source) || inKernelFolder(target) {
		return nil, errors.New("nodes are kept from the host's kernel settings and devices")
	}
	files, err := regularFiles(source, target)
	switch {
	case err != nil:
		return nil, err
	case len(files) == 0:
		return nil, fmt.Errorf("%s has no ordinary file to copy, and a socket would lead out of the seal", hostPath)
	case slices.ContainsFunc(files, func(file NodeFile) bool { return slices.Contains(confinementFiles, file.Target) }):
		return nil, errors.New("it would replace the settings of containerd that protect the host's kernel")
	}
	return files, nil
}

func inKernelFolder(name string) bool {
	return slices.ContainsFunc(kernelFolders, func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") })
}

// regularFiles lists a file, or those in a folder. It follows links to files, and passes over all else.
func regularFiles(source, target string) ([]NodeFile, error) {
	var files []NodeFile
	var entries, size int64
	err := filepath.WalkDir(source, func(file string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		entries++
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			size += info.Size()
			files = append(files, NodeFile{Source: file, Target: path.Join(target, strings.TrimPrefix(file, source))})
		}
		if entries > maxMountEntries || size > maxMountMiB<<20 {
			return fmt.Errorf("nodes get a copy, and %s has over %d MiB or %d files", source, maxMountMiB, maxMountEntries)
		}
		return nil
	})
	return files, err
}
