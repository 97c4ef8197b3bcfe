package profile

import (
	"fmt"
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

// document is one profile's file, known to have the right shape.
type document struct {
	origin string
	root   *yaml.Node
	places places
}

func parse(origin string, roots []*yaml.Node) (*document, error) {
	if len(roots) == 0 {
		return nil, fmt.Errorf("%s: the file is empty", origin)
	}
	if len(roots) > 1 {
		return nil, fmt.Errorf("%s: a profile is one YAML document, and this file goes on after it", origin)
	}
	d := &document{origin: origin, root: roots[0]}
	shape := yamlfile.Shape{Origin: origin, Subject: "the profile", Tag: "yaml", Visit: func(key string, line int) {
		d.places = append(d.places, place{key, origin, line})
	}}
	return d, shape.Conform(d.root, reflect.TypeFor[Profile]())
}

// decode sets what the document mentions, and leaves the rest of profile alone.
func (d *document) decode(profile *Profile) error {
	if err := d.root.Decode(profile); err != nil {
		return fmt.Errorf("%s: %w", d.origin, err)
	}
	return nil
}
