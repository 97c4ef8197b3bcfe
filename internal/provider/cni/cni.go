// Package cni turns a profile's pod network into the objects that install it.
package cni

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/netdrill/netdrill/clusters"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/manifest"
	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

// maxMiB is several times what the largest CNIs install, definitions included.
const maxMiB = 16

// Objects returns what installs a CNI, in the order in which to create it.
func Objects(c profile.CNI, settings Settings) ([]*unstructured.Unstructured, error) {
	find := builtInSources
	if c.OwnObjects() {
		find = ownSources
	}
	sources, err := find(c, settings)
	if err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	reader := &yamlfile.Reader{What: "what installs a CNI", MaxMiB: maxMiB, Fill: settings.fillIn}
	for _, s := range sources {
		documents, err := s.read(reader)
		if err != nil {
			return nil, err
		}
		found, err := manifest.Objects(documents)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		objects = append(objects, found...)
	}
	if len(objects) == 0 && c.OwnObjects() {
		return nil, fmt.Errorf("the CNI %s has no objects to install", c.Name)
	}
	if c.Namespace != "" {
		objects = slices.Insert(objects, 0, namespace(c.Namespace))
	}
	return objects, nil
}

func namespace(name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion("v1")
	object.SetKind("Namespace")
	object.SetName(name)
	return object
}

// builtInSources are our manifest for a CNI, if there is one, and then what its authors ship, if that is used.
func builtInSources(c profile.CNI, settings Settings) ([]source, error) {
	ours, err := definition(c.Name + ".yaml")
	if err != nil {
		return nil, err
	}
	c.Chart = settings.Chart
	if settings.Manifest != "" {
		c.Manifests = []string{settings.Manifest}
	}
	theirs, err := ownSources(c, settings)
	return append([]source{{name: c.Name, text: ours}}, theirs...), err
}

// definition returns a file of clusters/cni, or "" if there is none.
func definition(name string) (string, error) {
	text, err := clusters.Files.ReadFile("cni/" + name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}

func ownSources(c profile.CNI, settings Settings) (sources []source, err error) {
	if c.Chart != "" {
		sources, err = renderChart(c, settings)
		if err != nil {
			return nil, fmt.Errorf("the chart %s: %w", c.Chart, err)
		}
	}
	for _, file := range c.Manifests {
		sources = append(sources, source{name: file, onDisk: true})
	}
	return sources, nil
}

// source is YAML: a file, or text and what to call it in a message.
type source struct {
	name, text string
	onDisk     bool
}

func (s source) read(reader *yamlfile.Reader) ([]*yaml.Node, error) {
	if s.onDisk {
		return reader.ReadFile(s.name)
	}
	return reader.Read(s.name, strings.NewReader(s.text))
}
