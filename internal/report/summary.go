package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"
)

// Summary is a verdict in few words, for a terminal or a job's summary.
type Summary struct {
	Conclusion string
	Remarks    []string
	// Rows start with the header. Without any below that, the table and its legend are left out.
	Rows   [][]string
	Legend string
}

// Print writes it with the conclusion last.
func (s Summary) Print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if len(s.Rows) > 1 {
		fmt.Fprintln(table)
		for _, row := range s.Rows {
			fmt.Fprintln(table, strings.Join(row, "\t"))
		}
		fmt.Fprintf(table, "%s\n\n", s.Legend)
	}
	for _, remark := range s.Remarks {
		fmt.Fprintln(table, remark)
	}
	fmt.Fprintln(table, s.Conclusion)
	return table.Flush()
}

// Markdown returns it with the conclusion first.
func (s Summary) Markdown() string {
	var page strings.Builder
	fmt.Fprintf(&page, "### %s\n\n", plain(s.Conclusion))
	for _, remark := range s.Remarks {
		fmt.Fprintf(&page, "- %s\n", plain(remark))
	}
	if len(s.Rows) <= 1 {
		return page.String()
	}
	for i, row := range s.Rows {
		page.WriteString("\n|")
		for _, cell := range row {
			fmt.Fprintf(&page, " %s |", plain(cell))
		}
		if i == 0 {
			page.WriteString("\n|" + strings.Repeat("---|", len(row)))
		}
	}
	fmt.Fprintf(&page, "\n\n%s\n", s.Legend)
	return page.String()
}

// A colon matters only before a word, where it may start an emoji or a link.
var markup = regexp.MustCompile("[\\\\`*_~|<>&!#$@\\[\\]]|:\\b|:/")

// plain keeps text from a profile or a cluster from being read as Markdown.
func plain(text string) string {
	return markup.ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
}
