package setup

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/netdrill/netdrill/framework/profile"
)

// digest sums up the content of a file, or of all the files in a folder.
func digest(path string) (string, error) {
	root, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	err = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git": // which differs between checkouts of one commit
			return fs.SkipDir
		default:
			return addFile(sum, root, file)
		}
	})
	return fmt.Sprintf("digest %.6x", sum.Sum(nil)), err
}

// digestPrograms sums up only Kubernetes' programs, as their folder may be a whole checkout, or a system's root.
func digestPrograms(binaries string) (string, error) {
	folder := profile.ProgramsFolder(binaries)
	sum := sha256.New()
	for _, program := range profile.KubernetesPrograms() {
		// A run refuses a folder that lacks one, and says which.
		if err := addFile(sum, folder, filepath.Join(folder, program)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return fmt.Sprintf("digest %.6x", sum.Sum(nil)), nil
}

// addFile writes a regular file's name below root, its size and its content. It passes over anything else.
func addFile(sum io.Writer, root, file string) error {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	name, err := filepath.Rel(root, file)
	if err != nil {
		return err
	}
	content, err := os.Open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	fmt.Fprintf(sum, "%q %d\n", name, info.Size())
	_, err = io.Copy(sum, content)
	return err
}
