package jsonsize_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/base/jsonsize"
)

func TestLimits(t *testing.T) {
	g := NewWithT(t)
	limit := jsonsize.Limit{MiB: 1, Items: 30}
	nested := func(item string, depth int) string {
		for range depth {
			item = strings.ReplaceAll(item, "0", "[0, 0, 0]")
		}
		return item
	}
	for _, text := range []string{`[1, 2, 3]`, nested(`{"a": 0, "b": 0}`, 2), `["\",,,,[[[[{{{{", "\\", ",,,,"]`} {
		g.Expect(limit.Check(strings.NewReader(text))).To(BeEquivalentTo(len(text)), text)
	}
	for _, test := range []struct{ text, complaint string }{
		{`{"a": ["]\\", {}, 3, 4]}`, "one list or object has more than 3 items"},
		{nested("0", 3), "its lists have more than 30 items"},
		{strings.Repeat(`{"a": `, 361), "more than 360 fields"},
		{strings.Repeat(" ", 1<<20) + "1", "more than 1 MiB"},
	} {
		g.Expect(limit.Check(strings.NewReader(test.text))).Error().To(And(MatchError(jsonsize.ErrTooLarge), MatchError(ContainSubstring(test.complaint))))
	}
}
