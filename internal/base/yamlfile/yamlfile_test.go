package yamlfile_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

func values(reader *yamlfile.Reader, text string) ([]any, error) {
	documents, err := reader.Read("f.yaml", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	found := make([]any, len(documents))
	for i, document := range documents {
		if err := yamlfile.Unmarshal(document, &found[i]); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func readerOf(mib int) *yamlfile.Reader { return &yamlfile.Reader{What: "a file", MaxMiB: mib} }

func TestEveryDocumentIsReadHoweverItWasSaved(t *testing.T) {
	g := NewWithT(t)
	const text = "---\nname: é\n---\n# nothing\n---\nname: two\n"
	saved := []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), `{"name": "é"}{"name": "two"}`}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		g.Expect(err).NotTo(HaveOccurred())
		saved = append(saved, encoded)
	}
	for _, text := range saved {
		g.Expect(values(readerOf(1), text)).To(Equal([]any{map[string]any{"name": "é"}, map[string]any{"name": "two"}}), "%q", text)
	}
	g.Expect(values(readerOf(1), "name: \xe9\n")).Error().To(MatchError(ContainSubstring("UTF-8")))
}

func TestValuesAreThoseThatKubectlReads(t *testing.T) {
	for _, text := range []string{
		"a: >\n  folded\n    indented\n  again\n",
		"a:\n- |2\n    leading spaces\n  \ttab\n",
		"a: {b: , c: ''}",
		"{a: yes, b: 'yes', c: 0644, d: 1e3, e: 2026-01-02, f: !!str 1, g: !!binary aGk=}",
		"a: 1\na: 2\n",
		"a: &a {x: 1, z: 1}\nb: {<<: *a, x: 2}\nc: {<<: [*a, {w: 3}]}",
	} {
		g := NewWithT(t)
		var want any
		g.Expect(kubeyaml.Unmarshal([]byte(text), &want)).To(Succeed())
		g.Expect(values(readerOf(1), text)).To(Equal([]any{want}), text)
	}
}

func TestANoBreakSpaceIsNamedWhereverItStandsForAPlainOne(t *testing.T) {
	g := NewWithT(t)
	const text = "kind: Service\nspec:\n  selector:\n    app: web\n  ports:\n  - port: 80\n    name: http\n  addresses:\n  - 10.0.0.1\n"
	for i, r := range text {
		if r == ' ' {
			want := fmt.Sprintf("f.yaml:%d: a no-break space", 1+strings.Count(text[:i], "\n"))
			g.Expect(values(readerOf(1), text[:i]+"\u00a0"+text[i+1:])).Error().To(MatchError(HavePrefix(want)), "at byte %d", i)
		}
	}
	g.Expect(values(readerOf(1), "a: Note:\u00a0s\nb: '\u00a0'\nc: |\n  \u00a0\n")).To(Equal([]any{map[string]any{"a": "Note:\u00a0s", "b": "\u00a0", "c": "\u00a0\n"}}))
}

// nested is a short document that has about 120,000 values once its aliases are written out.
func nested() string {
	text := "---\nl0: &l0 [a, a, a, a, a, a, a, a, a, a]\n"
	for level := 1; level < 5; level++ {
		text += fmt.Sprintf("l%d: &l%[1]d [%s]\n", level, strings.Repeat(fmt.Sprintf("*l%d,", level-1), 10))
	}
	return text
}

func TestTheLimitsHoldForAllDocumentsTogether(t *testing.T) {
	g := NewWithT(t)
	for _, test := range []struct {
		mib             int
		text, complaint string
	}{
		{1, strings.Repeat(nested(), 100), "f.yaml:26: with its aliases written out, a file may not be larger than 1 MiB"},
		{16, strings.Repeat(nested(), 100), "f.yaml:50: with its aliases written out, a file may not have more than 1000000 keys and values"},
		{16, "[" + strings.Repeat("{},", 5e6) + "]", "f.yaml: a file may not have more than 1000000 keys and values"},
		{1, "#" + strings.Repeat("x", 1<<20), "f.yaml: a file may not be larger than 1 MiB"},
	} {
		g.Expect(readerOf(test.mib).Read("f.yaml", strings.NewReader(test.text))).Error().To(MatchError(test.complaint))
	}

	reader, half := readerOf(1), strings.Repeat("x", 600_000)
	g.Expect(values(reader, half)).To(HaveLen(1))
	g.Expect(values(reader, half)).Error().To(MatchError(ContainSubstring("larger than 1 MiB")), "a second file counts with the first")
}

func TestAnyJSONIsRead(t *testing.T) {
	for _, text := range []string{
		`{"emoji": "\ud83d\ude00", "slash": "\/", "<<": "x", "number": "1", "none": "null", "control": "\u0000\u007f"}`,
		"{\n\t\"a\"\n\t:\n\t[1, -0.5, 1e3, true, null, {}, []]\n}",
		`{"` + strings.Repeat("k", 2000) + `": 1}`,
	} {
		g := NewWithT(t)
		var want any
		g.Expect(json.Unmarshal([]byte(text), &want)).To(Succeed())
		g.Expect(values(readerOf(1), text)).To(Equal([]any{want}), text)
	}
}

func TestJSONKeepsItsLinesAndMergedKeysAreFields(t *testing.T) {
	g := NewWithT(t)
	documents, err := readerOf(1).Read("f.json", strings.NewReader("{}\n{\n\"a\": [\n1,\n2]}"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(yamlfile.Line(documents[1], "a[1]")).To(Equal(5))

	documents, err = readerOf(1).Read("f.yaml", strings.NewReader("<<: [{a: 1}, {a: 2, b: 3}]\nc: 4"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect([]string{yamlfile.Field(documents[0], "a").Value, yamlfile.Field(documents[0], "b").Value}).To(Equal([]string{"1", "3"}))
}
