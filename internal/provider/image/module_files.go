package image

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"
)

// moduleFiles are files or folders of a pinned module, which are used as they are.
type moduleFiles struct {
	name   string // of their folder, in the cache and in a release
	what   string // for the user
	pin    string
	module string
	paths  []string
}

// fetch holds each of the files under its last name. It needs Go only if this program does not carry them.
func (b Builder) fetch(files moduleFiles) *artifact {
	return &artifact{
		Entry: b.Store.Entry(files.name, pinnedModule(files.pin)["go.sum"]), task: "fetch " + files.what, estimate: time.Second,
		build: func(ctx context.Context, dir string) error {
			carried := path.Join(prebuiltRoot, files.name)
			if _, err := fs.Stat(prebuiltFiles, carried); err == nil {
				return copyTo(dir, prebuiltFiles, carried)
			}
			return files.download(ctx, dir)
		},
	}
}

func (m moduleFiles) download(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return inModule(dir, pinnedModule(m.pin), func(source string) error {
		upstream, err := moduleDir(ctx, source, m.module)
		if err != nil {
			return err
		}
		for _, name := range m.paths {
			if err := copyTo(filepath.Join(dir, path.Base(name)), os.DirFS(upstream), name); err != nil {
				return err
			}
		}
		return nil
	})
}

// copyTo copies a file or a folder. The copy is writable, as nothing in Go's module cache is.
func copyTo(target string, source fs.FS, name string) error {
	info, err := fs.Stat(source, name)
	if err != nil {
		return err
	}
	if info.IsDir() {
		folder, err := fs.Sub(source, name)
		if err != nil {
			return err
		}
		return os.CopyFS(target, folder)
	}
	content, err := fs.ReadFile(source, name)
	if err != nil {
		return err
	}
	return os.WriteFile(target, content, 0o644)
}
