package timeline

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
)

// Paths is the table of sources by targets.
type Paths struct {
	Targets []string
	Sources []Source
}

// Source has a cell for each target.
type Source struct {
	Client string
	Cells  []Cell
}

// Cell is the worst that any claim found of one source and one target. It is zero if the one did not probe the other.
type Cell struct {
	Verdict check.Verdict
	Text    string

	slowest time.Duration
}

func paths(h *history.History, result check.Result) (p Paths) {
	var clients []string
	type place struct{ row, column int }
	places := make([]place, len(h.Streams))
	for _, i := range failedFirst(h, result) {
		stream := h.Streams[i]
		places[i] = place{
			row:    indexOrAppend(&clients, stream.Client.String()),
			column: indexOrAppend(&p.Targets, heading(stream)),
		}
	}
	for _, client := range clients {
		p.Sources = append(p.Sources, Source{client, make([]Cell, len(p.Targets))})
	}
	cell := func(stream int) *Cell { return &p.Sources[places[stream].row].Cells[places[stream].column] }

	bySubject := map[string]*Cell{}
	for i, stream := range h.Streams {
		cell(i).Text = "not claimed"
		bySubject[stream.String()] = cell(i)
	}
	for _, finding := range result.Findings {
		for _, detail := range finding.Details {
			if c := bySubject[detail.Subject]; c != nil {
				c.add(finding, detail)
			}
		}
	}
	return p
}

// heading returns the heading of a stream's column: its target, and what tells it from other streams to that target.
func heading(stream history.Stream) string {
	parts := []string{stream.Target.String()}
	if stream.Held {
		parts = append(parts, "held")
	}
	if stream.Size > 0 {
		parts = append(parts, fmt.Sprint(stream.Size, " bytes"))
	}
	return strings.Join(parts, ", ")
}

// failedFirst orders the streams so that a wide table shows what failed, and its like, without being scrolled.
func failedFirst(h *history.History, result check.Result) []int {
	const (
		failed = -2
		alike  = -1
		other  = 0
	)
	rank := map[string]int{}
	for _, finding := range result.Findings {
		for _, detail := range finding.Details {
			if detail.Verdict == check.Fail {
				rank[detail.Subject] = failed
			} else if finding.Verdict != check.Pass && rank[detail.Subject] == other {
				rank[detail.Subject] = alike
			}
		}
	}
	order := make([]int, len(h.Streams))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank[h.Streams[a].String()] - rank[h.Streams[b].String()] })
	return order
}

func (c *Cell) add(finding check.Finding, detail check.Detail) {
	switch {
	case detail.Pending && finding.Verdict == check.Fail: // only cut short by the failure
	case detail.Verdict != check.Pass && check.Worse(c.Verdict, detail.Verdict) != c.Verdict:
		c.Verdict = detail.Verdict
		c.Text = detail.Text
	case c.Verdict != "" && c.Verdict != check.Pass:
	case detail.Measured:
		c.slowest = max(c.slowest, detail.Took)
		c.Verdict = check.Pass
		c.Text = seconds(c.slowest)
	case c.Verdict == "":
		c.Verdict = check.Pass
		c.Text = "right"
	}
}

func indexOrAppend(items *[]string, item string) int {
	if !slices.Contains(*items, item) {
		*items = append(*items, item)
	}
	return slices.Index(*items, item)
}
