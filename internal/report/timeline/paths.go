package timeline

import (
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
	for _, i := range troubledFirst(h, result) {
		stream := h.Streams[i]
		client := stream.Client.String()
		places[i] = place{indexOrAppend(&clients, client), indexOrAppend(&p.Targets, strings.TrimPrefix(stream.String(), client+" → "))}
	}
	for _, client := range clients {
		p.Sources = append(p.Sources, Source{client, make([]Cell, len(p.Targets))})
	}
	cell := func(stream int) *Cell { return &p.Sources[places[stream].row].Cells[places[stream].column] }

	bySubject := map[string]*Cell{}
	for i, stream := range h.Streams {
		cell(i).Text, bySubject[stream.String()] = "not claimed", cell(i)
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

// troubledFirst orders the streams so that a wide table shows what failed, and its like, without being scrolled.
func troubledFirst(h *history.History, result check.Result) []int {
	const failed, alike, other = -2, -1, 0
	rank, order := map[string]int{}, make([]int, len(h.Streams))
	for _, finding := range result.Findings {
		for _, detail := range finding.Details {
			if detail.Verdict == check.Fail {
				rank[detail.Subject] = failed
			} else if finding.Verdict != check.Pass && rank[detail.Subject] == other {
				rank[detail.Subject] = alike
			}
		}
	}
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
		c.Verdict, c.Text = detail.Verdict, detail.Text
	case c.Verdict != "" && c.Verdict != check.Pass:
	case detail.Measured:
		c.slowest = max(c.slowest, detail.Took)
		c.Verdict, c.Text = check.Pass, seconds(c.slowest)
	case c.Verdict == "":
		c.Verdict, c.Text = check.Pass, "right"
	}
}

func indexOrAppend(items *[]string, item string) int {
	if !slices.Contains(*items, item) {
		*items = append(*items, item)
	}
	return slices.Index(*items, item)
}
