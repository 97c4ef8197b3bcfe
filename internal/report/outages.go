package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
)

// mostOutageRows keeps a table readable. The JSON has them all.
const mostOutageRows = 100

// Outage is a time in which one kind of traffic through one node was wrong, or one connection that was cut.
type Outage struct {
	Node string          `json:"node"`
	Kind history.Traffic `json:"kind"`
	// Began is when its first wrong probe started. An idle connection may have been cut long before.
	Began     time.Time       `json:"began"`
	Seconds   float64         `json:"seconds"`
	Probes    int             `json:"probes"`
	Violation check.Violation `json:"violation"`
	Text      string          `json:"text"`
	// Unended means that it lasted to the end of the watch, Drained that it does not count, and Doubtful that load may explain it.
	Unended  bool `json:"unended,omitempty"`
	Drained  bool `json:"drained,omitempty"`
	Doubtful bool `json:"doubtful,omitempty"`
}

func outages(h *history.History) (all []Outage) {
	for _, claim := range h.Claims {
		if claim.Kind != history.Endures {
			continue
		}
		for _, o := range check.Outages(h, claim) {
			all = append(all, Outage{
				Node: o.Node, Kind: o.Kind, Began: o.From, Seconds: Seconds(o.Length()), Probes: o.Wrong, Violation: o.Violation, Text: o.Text,
				Unended: o.Unended, Drained: o.Drained, Doubtful: o.Doubtful,
			})
		}
	}
	slices.SortStableFunc(all, func(a, b Outage) int { return a.Began.Compare(b.Began) })
	return all
}

// outageTable returns false for a scenario that had none.
func (s Scenario) outageTable() (ObservationTable, bool) {
	table := ObservationTable{Title: "Outages in " + s.ID + ", by their start in UTC", Columns: []string{"Node", "Kind", "Length", "Probes", "What happened"}}
	if len(s.Outages) > mostOutageRows {
		table.Title += fmt.Sprintf(": the first %d of the %d in %s", mostOutageRows, len(s.Outages), File)
	}
	for _, o := range s.Outages[:min(len(s.Outages), mostOutageRows)] {
		cells := []string{o.Node, string(o.Kind), o.length(), fmt.Sprint(o.Probes), o.Text + o.remark()}
		table.Rows = append(table.Rows, ObservationRow{Name: o.Began.UTC().Format("15:04:05.000"), Cells: cells})
	}
	return table, len(table.Rows) > 0
}

func (o Outage) length() string {
	switch {
	case o.Violation == check.ConnectionCut:
		return "-"
	case o.Unended:
		return fmt.Sprintf("over %.2fs", o.Seconds)
	default:
		return fmt.Sprintf("%.2fs", o.Seconds)
	}
}

func (o Outage) remark() string {
	switch {
	case o.Drained:
		return "; not counted, as the node was drained"
	case o.Doubtful:
		return "; load may explain it"
	default:
		return ""
	}
}
