package yamlfile

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"
)

// expand returns a copy of a node with its aliases and merge keys written out.
func expand(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return expand(node.Alias)
	}
	expanded := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value, Line: node.Line}
	for _, child := range node.Content {
		expanded.Content = append(expanded.Content, expand(child))
	}
	for i := 0; expanded.Kind == yaml.MappingNode && i < len(expanded.Content); i += 2 {
		others := []*yaml.Node{expanded.Content[i+1]}
		if others[0].Kind == yaml.SequenceNode {
			others = others[0].Content
		}
		if expanded.Content[i].Tag != "!!merge" || slices.ContainsFunc(others, func(other *yaml.Node) bool { return other.Kind != yaml.MappingNode }) {
			continue
		}
		expanded.Content = slices.Delete(expanded.Content, i, i+2)
		i -= 2
		for _, other := range others {
			merge(expanded, other)
		}
	}
	return expanded
}

// merge adds to a mapping the entries of another whose keys it lacks.
func merge(mapping, other *yaml.Node) {
	own := map[string]bool{}
	for key := range Entries(mapping) {
		own[key.Value] = true
	}
	for key, value := range Entries(other) {
		if !own[key.Value] {
			mapping.Content = append(mapping.Content, key, value)
		}
	}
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

// Unmarshal fills a value from a node that a Reader returned, as kubectl would read it.
func Unmarshal(node *yaml.Node, into any) error {
	text, err := yaml.Marshal(exact(node))
	if err != nil {
		return err
	}
	return kubeyaml.Unmarshal(text, into)
}

// exact returns a copy of a node in the styles that the encoder writes without changing a value. It would add lines
// to folded text, and make an empty string of the null in {key: }.
func exact(node *yaml.Node) *yaml.Node {
	copied := *node
	copied.Content = make([]*yaml.Node, len(node.Content))
	for i, child := range node.Content {
		copied.Content[i] = exact(child)
	}
	switch {
	case node.Tag == "!!null":
		copied.Value = "null"
	case node.Tag == "!!str" && strings.Contains(node.Value, "\n"):
		copied.Style = yaml.DoubleQuotedStyle
	}
	return &copied
}
