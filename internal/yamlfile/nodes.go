package yamlfile

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"
)

// Explodes reports whether following every alias makes more than a file may hold. It also ends an alias of itself.
func Explodes(root *yaml.Node) bool {
	size := 0
	for pending := []*yaml.Node{root}; len(pending) > 0 && size <= MaxSize; {
		node := pending[len(pending)-1]
		if node.Kind == yaml.AliasNode {
			node = node.Alias
		}
		size += len(node.Value) + len(node.Content)
		pending = append(pending[:len(pending)-1], node.Content...)
	}
	return size > MaxSize
}

// Expand returns a copy of a node that does not explode, with its aliases and merge keys written out.
func Expand(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return Expand(node.Alias)
	}
	expanded := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value, Line: node.Line}
	for _, child := range node.Content {
		expanded.Content = append(expanded.Content, Expand(child))
	}
	for i := 0; expanded.Kind == yaml.MappingNode && i < len(expanded.Content); i += 2 {
		if key, value := expanded.Content[i], expanded.Content[i+1]; key.Tag == "!!merge" && value.Kind == yaml.MappingNode {
			expanded.Content = slices.Delete(expanded.Content, i, i+2)
			for name, merged := range Entries(value) {
				if Field(expanded, name.Value) == nil {
					expanded.Content = append(expanded.Content, name, merged)
				}
			}
			break
		}
	}
	return expanded
}

// Repeated returns the first key that some mapping has twice, or nil.
func Repeated(node *yaml.Node) *yaml.Node {
	seen := map[string]bool{}
	for key := range Entries(node) {
		if seen[key.Value] {
			return key
		}
		seen[key.Value] = true
	}
	for _, child := range node.Content {
		if key := Repeated(child); key != nil {
			return key
		}
	}
	return nil
}

// Entries yields a mapping's keys and values, and nothing for any other node.
func Entries(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

// Field returns a mapping's value for a key, or nil.
func Field(mapping *yaml.Node, name string) *yaml.Node {
	for key, value := range Entries(mapping) {
		if key.Value == name {
			return value
		}
	}
	return nil
}

// Line returns the line of what is at a path such as spec.ports[0].name, or else of the nearest thing around that.
func Line(node *yaml.Node, path string) int {
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		next := Field(node, step)
		if i, err := strconv.Atoi(step); err == nil && node.Kind == yaml.SequenceNode && i >= 0 && i < len(node.Content) {
			next = node.Content[i]
		}
		if next == nil {
			break
		}
		node = next
	}
	return node.Line
}

// Unmarshal fills a value from an expanded node, as kubectl would read it.
func Unmarshal(node *yaml.Node, into any) error {
	text, err := yaml.Marshal(node)
	if err != nil {
		return err
	}
	return kubeyaml.Unmarshal(text, into)
}
