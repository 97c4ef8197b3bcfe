package profile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/netdrill/netdrill/internal/spelling"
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
	if explodes(d.root) {
		return nil, fmt.Errorf("%s: with its aliases written out, the profile would be larger than 1 MiB", origin)
	}
	return d, d.conform(d.root, reflect.TypeFor[Profile](), "")
}

// explodes reports whether following every alias makes more than a file may hold. It also ends an alias of itself.
func explodes(root *yaml.Node) bool {
	size := 0
	for pending := []*yaml.Node{root}; len(pending) > 0 && size <= maxFileSize; {
		node := pending[len(pending)-1]
		if node.Kind == yaml.AliasNode {
			node = node.Alias
		}
		size += len(node.Value) + len(node.Content)
		pending = append(pending[:len(pending)-1], node.Content...)
	}
	return size > maxFileSize
}

// decode sets what the document mentions, and leaves the rest of profile alone.
func (d *document) decode(profile *Profile) error {
	if err := d.root.Decode(profile); err != nil {
		return fmt.Errorf("%s: %w", d.origin, err)
	}
	return nil
}

// conform checks a node against the type that it will fill, in the words of the file rather than of Go.
func (d *document) conform(node *yaml.Node, want reflect.Type, key string) error {
	if node.Kind == yaml.AliasNode {
		return d.conform(node.Alias, want, key)
	}
	switch {
	case node.Tag == "!!null":
		return nil
	case node.Kind == yaml.MappingNode && want.Kind() == reflect.Struct:
		return d.conformFields(node, want, key)
	case node.Kind == yaml.MappingNode && want.Kind() == reflect.Map:
		return nil
	case node.Kind == yaml.SequenceNode && want.Kind() == reflect.Slice:
		return d.conformItems(node, want.Elem(), key)
	case node.Kind == yaml.ScalarNode && node.Decode(reflect.New(want).Interface()) == nil && (want.Kind() != reflect.Int || node.Tag == "!!int"):
		return nil
	}
	subject := label(key)
	if key == "" {
		subject = "the profile"
	} else if !strings.HasSuffix(key, subject[strings.LastIndex(subject, ".")+1:]) {
		subject = "each item of " + subject
	}
	return fmt.Errorf("%s:%d: %s must be %s", d.origin, node.Line, subject, inWords(want))
}

func (d *document) conformItems(list *yaml.Node, want reflect.Type, key string) error {
	for i, node := range list.Content {
		if node.Tag == "!!null" { // decoding would drop it, and every later item would be reported at the wrong line
			return fmt.Errorf("%s:%d: %s has an empty item", d.origin, node.Line, label(key))
		}
		d.places = append(d.places, place{item(key, i), d.origin, node.Line})
		if err := d.conform(node, want, item(key, i)); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) conformFields(mapping *yaml.Node, want reflect.Type, section string) error {
	var names []string
	types := map[string]reflect.Type{}
	for field := range want.Fields() {
		name := field.Tag.Get("yaml")
		names, types[name] = append(names, name), field.Type
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		name, value := mapping.Content[i], mapping.Content[i+1]
		fieldType, known := types[name.Value]
		if !known {
			return fmt.Errorf("%s:%d: unknown key %q; %s", d.origin, name.Line, name.Value, spelling.Hint(name.Value, names))
		}
		key := strings.TrimPrefix(section+"."+name.Value, ".")
		d.places = append(d.places, place{key, d.origin, name.Line})
		if err := d.conform(value, fieldType, key); err != nil {
			return err
		}
	}
	return nil
}

func inWords(want reflect.Type) string {
	if want == reflect.TypeFor[time.Duration]() {
		return "a duration with its unit, such as 5s"
	}
	return map[reflect.Kind]string{
		reflect.Struct: "keys and values", reflect.Map: "keys and values", reflect.Slice: "a list",
		reflect.Int: "a whole number", reflect.Bool: "true or false", reflect.String: "text",
	}[want.Kind()]
}
