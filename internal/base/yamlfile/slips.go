package yamlfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	syntaxLine = regexp.MustCompile(`^yaml: line (\d+):`)
	// fence comes along when a manifest is copied from a bug report.
	fence        = regexp.MustCompile("(?m)^```")
	indentingTab = regexp.MustCompile(`^ *\t\s*[^\s#]`)
	// noBreakSpace comes along from a web page. This finds one that indents, or follows a dash or a key.
	noBreakSpace = regexp.MustCompile(`(?m)^[ -]*([\w./-]+: *)?\x{A0}`)
)

var errNoBreakSpace = errors.New("a no-break space (U+00A0) stands where YAML needs a plain one; replace each with a space")

func syntaxError(origin, text string, err error) error {
	if at := fence.FindStringIndex(text); at != nil {
		return fmt.Errorf("%s:%d: a Markdown fence is not YAML; keep only what is inside the fences", origin, lineAt(text, at[0]))
	}
	if line := lineWithTab(text, err); line > 0 {
		return fmt.Errorf("%s:%d: a tab is used for indentation, and YAML allows only spaces", origin, line)
	}
	if at := noBreakSpace.FindStringIndex(text); at != nil {
		return fmt.Errorf("%s:%d: %w", origin, lineAt(text, at[0]), errNoBreakSpace)
	}
	if syntaxLine.MatchString(err.Error()) {
		return errors.New(origin + syntaxLine.ReplaceAllString(err.Error(), ":$1:"))
	}
	return fmt.Errorf("%s: %w", origin, err)
}

// lineWithTab returns the line whose indentation caused an error, or zero. The parser may name an earlier one, and a block of text
// may rightly have tabs.
func lineWithTab(text string, err error) int {
	match := syntaxLine.FindStringSubmatch(err.Error())
	if match == nil || !strings.Contains(err.Error(), "tab character") && !strings.Contains(err.Error(), "cannot start any token") {
		return 0
	}
	named, _ := strconv.Atoi(match[1]) // the pattern has only digits
	lines := strings.Split(text, "\n")
	from := min(max(named-1, 0), len(lines))
	found := slices.IndexFunc(lines[from:], indentingTab.MatchString)
	if found < 0 || found > 0 && !strings.Contains(err.Error(), "tab character") {
		return 0
	}
	return from + found + 1
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// findNoBreakSpace returns the first key or value that is text only because such a space is no space to YAML, or nil.
func findNoBreakSpace(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.ScalarNode && node.Style == 0 && noBreakSpace.MatchString(node.Value) {
		return node
	}
	for i, child := range node.Content {
		besideItsKey := node.Kind == yaml.MappingNode && i%2 == 1 && child.Line == node.Content[i-1].Line
		if besideItsKey && child.Kind == yaml.ScalarNode { // text in any case
			continue
		}
		if found := findNoBreakSpace(child); found != nil {
			return found
		}
	}
	return nil
}
