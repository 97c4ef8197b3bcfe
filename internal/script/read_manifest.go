package script

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/netdrill/netdrill/framework/profile"
)

// StandardInput is the name that stands for it among a manifest's files.
const StandardInput = "-"

// document is the root of one, and the file that has it.
type document struct {
	origin string
	root   *yaml.Node
}

func documentsOf(origin string, roots ...*yaml.Node) (documents []document) {
	for _, root := range roots {
		documents = append(documents, document{origin, root})
	}
	return documents
}

// LoadManifest reads some files, the files in some folders, or standard input as one manifest, as `kubectl apply -f` would.
func LoadManifest(sources []string, stdin io.Reader, p profile.Profile) (Script, error) {
	var documents []document
	yamlReader := NewYAMLReader()
	for _, source := range sources {
		if source == StandardInput {
			const origin = "standard input"
			roots, err := yamlReader.Read(origin, stdin)
			if err != nil {
				return Script{}, err
			}
			documents = append(documents, documentsOf(origin, roots...)...)
			continue
		}
		files, err := filesOf(source)
		if err != nil {
			return Script{}, err
		}
		for _, file := range files {
			roots, err := yamlReader.ReadFile(file)
			if err != nil {
				return Script{}, err
			}
			documents = append(documents, documentsOf(file, roots...)...)
		}
	}
	r := newReader(strings.Join(sources, ", "), p)
	return r.finish(r.manifest(documents))
}

// filesOf returns a file, or those in a folder that kubectl would read. kustomize's own is no object.
func filesOf(source string) (files []string, err error) {
	if info, err := os.Stat(source); err != nil || !info.IsDir() {
		return []string{source}, err
	}
	entries, err := os.ReadDir(source)
	for _, entry := range entries {
		name := entry.Name()
		extension := filepath.Ext(name)
		if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, extension) && strings.TrimSuffix(name, extension) != "kustomization" {
			files = append(files, filepath.Join(source, name))
		}
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s has no file that ends in .yaml, .yml or .json", source)
	}
	return files, err
}

// manifest reads objects that were written for another cluster, as one step.
func (r *reader) manifest(documents []document) error {
	if len(documents) == 0 {
		return fmt.Errorf("%s: the file is empty", r.origin)
	}
	r.foreign = true
	return r.step(documents[0].root, func(*yaml.Node) error { return r.applyAll(documents) })
}
