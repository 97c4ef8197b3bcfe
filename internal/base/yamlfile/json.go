package yamlfile

import (
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// jsonDocuments returns the JSON objects of a text, which may follow one another as jq prints them. It returns nil for any other
// text. The YAML parser refuses some JSON, such as an escaped emoji or a very long key.
func jsonDocuments(text string) (roots []*yaml.Node) {
	for decoder := json.NewDecoder(strings.NewReader(text)); ; { // this also bounds how deep they are
		var object json.RawMessage
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil || object[0] != '{' {
			return nil
		}
	}
	p := jsonParser{text: text, decoder: json.NewDecoder(strings.NewReader(text)), line: 1}
	p.decoder.UseNumber()
	for p.decoder.More() {
		roots = append(roots, p.value())
	}
	return roots
}

// jsonParser reads JSON that is known to be valid.
type jsonParser struct {
	text    string
	decoder *json.Decoder
	// line is the one at the offset counted.
	line, counted int
}

func (p *jsonParser) token() json.Token {
	token, _ := p.decoder.Token() // the text is valid
	end := int(p.decoder.InputOffset())
	p.line += strings.Count(p.text[p.counted:end], "\n")
	p.counted = end
	return token
}

func (p *jsonParser) value() *yaml.Node {
	token := p.token()
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line, Tag: "!!null"}
	switch token := token.(type) {
	case string:
		node.SetString(token)
		node.Style = yaml.DoubleQuotedStyle
	case bool:
		node.Tag = "!!bool"
		node.Value = strconv.FormatBool(token)
	case json.Number:
		node.Tag = ""
		node.Value = token.String()
		node.Tag = node.ShortTag()
	case json.Delim:
		node.Kind, node.Tag = yaml.MappingNode, "!!map"
		if token == '[' {
			node.Kind, node.Tag = yaml.SequenceNode, "!!seq"
		}
		for p.decoder.More() {
			node.Content = append(node.Content, p.value())
		}
		p.token()
	}
	return node
}
