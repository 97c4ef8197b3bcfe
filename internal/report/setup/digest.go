package setup

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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
