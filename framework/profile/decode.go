package profile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/netdrill/netdrill/internal/yamlfile"
)

// document is one profile's file, known to have the right shape.
type document struct {
	origin string
	root   *yaml.Node
	places places
}

func parse(origin string, text []byte) (*document, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var first, next yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: the file is empty", origin)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	if err := decoder.Decode(&next); !errors.Is(err, io.EOF) && (err != nil || next.Content[0].Tag != "!!null") {
		return nil, fmt.Errorf("%s: a profile is one YAML document, and this file goes on after it", origin)
	}
	d := &document{origin: origin, root: first.Content[0]}
	if yamlfile.Explodes(d.root) {
		return nil, fmt.Errorf("%s: with its aliases written out, the profile would be larger than 1 MiB", origin)
	}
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
