package yamlfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/netdrill/netdrill/internal/base/spelling"
)

// Shape checks a node against the type that it will fill, in the words of the file rather than of Go.
type Shape struct {
	// Origin is the file, and Subject what messages call the whole node.
	Origin, Subject string
	// Tag is the struct tag that has the keys: "yaml" for Node.Decode, or "json" for Unmarshal.
	Tag string
	// Visit, if it is set, is told the line of each key, such as "nodeSetup.0.run".
	Visit func(key string, line int)
}

// Conform returns the first place at which a node does not fit a type. It leaves what must be text to be read as it was typed.
func (s Shape) Conform(node *yaml.Node, want reflect.Type) error { return s.conform(node, want, "") }

func (s Shape) conform(node *yaml.Node, want reflect.Type, key string) error {
	switch {
	case want.Kind() == reflect.Pointer:
		return s.conform(node, want.Elem(), key)
	case node.Tag == "!!null":
		return nil
	case s.Tag == "json" && reflect.PointerTo(want).Implements(reflect.TypeFor[json.Unmarshaler]()):
		if err := Unmarshal(node, reflect.New(want).Interface()); err != nil {
			return fmt.Errorf("%s:%d: %s %s", s.Origin, node.Line, Label(key), cmp.Or(forms[want], "cannot have that value"))
		}
		return nil
	case node.Kind == yaml.MappingNode && want.Kind() == reflect.Struct:
		return s.conformFields(node, want, key)
	case node.Kind == yaml.MappingNode && want.Kind() == reflect.Map:
		return s.conformValues(node, want.Elem(), key)
	case node.Kind == yaml.SequenceNode && want.Kind() == reflect.Slice:
		return s.conformItems(node, want.Elem(), key)
	case node.Kind == yaml.ScalarNode && want.Kind() == reflect.String && s.Tag == "json":
		keepAsTyped(node)
		return nil
	case node.Kind == yaml.ScalarNode && node.Decode(reflect.New(want).Interface()) == nil && (!whole(want) || node.Tag == "!!int"):
		return nil
	}
	subject := Label(key)
	if key == "" {
		subject = s.Subject
	} else if !strings.HasSuffix(key, subject[strings.LastIndex(subject, ".")+1:]) {
		subject = "each item of " + subject
	}
	return fmt.Errorf("%s:%d: %s must be %s", s.Origin, node.Line, subject, inWords(want))
}

// keepAsTyped quotes text that Unmarshal would first take for a number or a truth value, and so respell: 1.10, 007 or no.
func keepAsTyped(node *yaml.Node) {
	var read string
	if node.Style == 0 && (Unmarshal(node, &read) != nil || read != node.Value) {
		node.Tag = "!!str"
		node.Style = yaml.DoubleQuotedStyle
	}
}

// forms say how to write the values that read themselves.
var forms = map[reflect.Type]string{
	reflect.TypeFor[resource.Quantity](): "must be a quantity such as 512Mi, 1G or 250m, with no B at its end",
}

func (s Shape) conformValues(mapping *yaml.Node, want reflect.Type, section string) error {
	if want.Kind() == reflect.Interface {
		return nil
	}
	for name, value := range Entries(mapping) {
		if err := s.conform(value, want, strings.TrimPrefix(section+"."+name.Value, ".")); err != nil {
			return err
		}
	}
	return nil
}

func (s Shape) conformItems(list *yaml.Node, want reflect.Type, key string) error {
	for i, node := range list.Content {
		if node.Tag == "!!null" { // decoding would drop it, and every later item would be reported at the wrong line
			return fmt.Errorf("%s:%d: %s has an empty item", s.Origin, node.Line, cmp.Or(Label(key), s.Subject))
		}
		if err := s.visit(node, node.Line, want, Item(key, i)); err != nil {
			return err
		}
	}
	return nil
}

func (s Shape) conformFields(mapping *yaml.Node, want reflect.Type, section string) error {
	names, types := s.fields(want)
	for name, value := range Entries(mapping) {
		i := slices.Index(names, name.Value)
		if i < 0 {
			return fmt.Errorf("%s:%d: unknown key %q; %s", s.Origin, name.Line, name.Value, spelling.Hint(name.Value, names))
		}
		if err := s.visit(value, name.Line, types[i], strings.TrimPrefix(section+"."+name.Value, ".")); err != nil {
			return err
		}
	}
	return nil
}

func (s Shape) visit(node *yaml.Node, line int, want reflect.Type, key string) error {
	if s.Visit != nil {
		s.Visit(key, line)
	}
	return s.conform(node, want, key)
}

func (s Shape) fields(of reflect.Type) (names []string, types []reflect.Type) {
	for field := range of.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get(s.Tag), ",")
		if name == "-" {
			continue
		}
		if name == "" && field.Anonymous {
			inlineNames, inlineTypes := s.fields(field.Type)
			names = append(names, inlineNames...)
			types = append(types, inlineTypes...)
		} else {
			names = append(names, name)
			types = append(types, field.Type)
		}
	}
	return names, types
}

// Item returns the key of a list's item.
func Item(list string, index int) string { return list + "." + strconv.Itoa(index) }

var listIndex = regexp.MustCompile(`\.\d+`)

// Label returns a key as messages write it. They have its line, so they need no index.
func Label(key string) string { return listIndex.ReplaceAllString(key, "") }

func whole(t reflect.Type) bool {
	return t != reflect.TypeFor[time.Duration]() && reflect.Zero(t).CanInt()
}

func inWords(want reflect.Type) string {
	switch {
	case want == reflect.TypeFor[time.Duration]():
		return "a duration with its unit, such as 5s"
	case whole(want):
		return "a whole number"
	default:
		return map[reflect.Kind]string{
			reflect.Struct: "keys and values", reflect.Map: "keys and values", reflect.Slice: "a list",
			reflect.Bool: "true or false", reflect.String: "text",
		}[want.Kind()]
	}
}
