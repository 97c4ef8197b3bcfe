// Package yamlfile reads the YAML that users write, and says at which line it is wrong.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxValues bounds memory, as a key or a value takes a hundred times more of it than its shortest text does.
const maxValues = 1_000_000

// Reader reads YAML within limits that hold for all that it reads together, with every alias written out.
type Reader struct {
	// What is "a profile", or the like.
	What   string
	MaxMiB int
	// Fill, if it is set, replaces the placeholders in the text before that is parsed.
	Fill func(text string) (string, error)

	// bytes and values count what the documents so far hold.
	bytes, values int
}

// ReadFile is Read for a file.
func (r *Reader) ReadFile(name string) ([]*yaml.Node, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return r.Read(name, file)
}

// Read returns the root of each document that is not empty, with its aliases and merge keys written out.
// The input is UTF-8, or UTF-16 with a byte order mark. Errors start with origin.
func (r *Reader) Read(origin string, input io.Reader) ([]*yaml.Node, error) {
	text, err := r.text(input)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	parsed, err := parse(text)
	if err != nil {
		return nil, syntaxError(origin, text, err)
	}
	var roots []*yaml.Node
	for _, root := range parsed {
		if err := r.count(root); err != nil {
			return nil, fmt.Errorf("%s:%d: with its aliases written out, %w", origin, root.Line, err)
		}
		if misread := findNoBreakSpace(root); misread != nil {
			return nil, fmt.Errorf("%s:%d: %w", origin, misread.Line, errNoBreakSpace)
		}
		if root.Tag != "!!null" {
			roots = append(roots, expand(root))
		}
	}
	return roots, nil
}

func parse(text string) (roots []*yaml.Node, err error) {
	if roots := jsonDocuments(text); roots != nil {
		return roots, nil
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return roots, nil
		}
		if err != nil {
			return nil, err
		}
		roots = append(roots, document.Content[0])
	}
}

func (r *Reader) text(input io.Reader) (string, error) {
	decoded := transform.NewReader(input, unicode.BOMOverride(transform.Nop))
	read, err := io.ReadAll(io.LimitReader(decoded, int64(r.MaxMiB)<<20+1))
	if err != nil {
		return "", err
	}
	text := string(read)
	// The parser builds a whole document before its values can be counted, so they are estimated first.
	if err := r.allow(len(text), strings.Count(text, ",")+strings.Count(text, "\n")); err != nil {
		return "", err
	}
	if r.Fill == nil {
		return text, nil
	}
	return r.Fill(text)
}

// count adds a document to what has been read. It stops at the limits, which also ends an alias of itself.
func (r *Reader) count(root *yaml.Node) error {
	for pending := []*yaml.Node{root}; len(pending) > 0; {
		node := pending[len(pending)-1]
		if node.Kind == yaml.AliasNode {
			node = node.Alias
		}
		r.bytes += len(node.Value) + len(node.Content)
		r.values += len(node.Content)
		if err := r.allow(r.bytes, r.values); err != nil {
			return err
		}
		pending = append(pending[:len(pending)-1], node.Content...)
	}
	return nil
}

func (r *Reader) allow(bytes, values int) error {
	switch {
	case bytes > r.MaxMiB<<20:
		return fmt.Errorf("%s may not be larger than %d MiB", r.What, r.MaxMiB)
	case values > maxValues:
		return fmt.Errorf("%s may not have more than %d keys and values", r.What, maxValues)
	default:
		return nil
	}
}
