package profile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/netdrill/netdrill/internal/spelling"
)

// decode reads one YAML document into profile, leaving alone what the document does not mention.
func decode(origin string, text []byte, profile *Profile) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, next yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: the file is empty", origin)
	} else if err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	if err := decoder.Decode(&next); !errors.Is(err, io.EOF) && (err != nil || next.Content[0].Tag != "!!null") {
		return fmt.Errorf("%s: a profile is one YAML document, and this file goes on after it", origin)
	}
	if err := conform(document.Content[0], reflect.TypeFor[Profile](), "the profile"); err != nil {
		return fmt.Errorf("%s:%w", origin, err)
	}
	if err := document.Decode(profile); err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	return nil
}

// conform checks a node against the type that it will fill, in the words of the file rather than of Go.
func conform(node *yaml.Node, want reflect.Type, key string) error {
	mistake := func(expected string) error { return fmt.Errorf("%d: %s must be %s", node.Line, key, expected) }
	if node.Kind == yaml.AliasNode {
		return conform(node.Alias, want, key)
	}
	if node.Tag == "!!null" {
		return nil
	}
	switch want.Kind() {
	case reflect.Struct:
		if node.Kind != yaml.MappingNode {
			return mistake("keys and values")
		}
		return conformFields(node, want)
	case reflect.Slice:
		if node.Kind != yaml.SequenceNode {
			return mistake("a list")
		}
		for _, item := range node.Content {
			if err := conform(item, want.Elem(), "each item of "+key); err != nil {
				return err
			}
		}
		return nil
	default:
		if node.Kind == yaml.ScalarNode && node.Decode(reflect.New(want).Interface()) == nil && (want.Kind() != reflect.Int || node.Tag == "!!int") {
			return nil
		}
		return mistake(map[reflect.Type]string{
			reflect.TypeFor[time.Duration](): "a duration with its unit, such as 5s",
			reflect.TypeFor[int]():           "a whole number",
			reflect.TypeFor[bool]():          "true or false",
			reflect.TypeFor[string]():        "text",
		}[want])
	}
}

func conformFields(mapping *yaml.Node, want reflect.Type) error {
	var names []string
	types := map[string]reflect.Type{}
	for field := range want.Fields() {
		name := field.Tag.Get("yaml")
		names, types[name] = append(names, name), field.Type
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		fieldType, known := types[key.Value]
		if !known {
			return fmt.Errorf("%d: unknown key %q; %s", key.Line, key.Value, spelling.Hint(key.Value, names))
		}
		if err := conform(value, fieldType, key.Value); err != nil {
			return err
		}
	}
	return nil
}
