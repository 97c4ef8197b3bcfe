package html

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report"
)

// run is one run, and the pictures that span its scenarios.
type run struct {
	*report.Run

	Scenarios  []*scenario
	Recoveries []recovery
	Grids      []grid
}

// bar is a measurement drawn to some scale: its length, and where its limit is, in percent.
type bar struct {
	report.Measurement

	Length, Mark float64
}

// recovery is the stages that followed the loss of a node, in the order in which they came.
type recovery struct {
	Scenario *scenario
	Cause    string
	Stages   []bar
}

// grid is a table of observations, in which each time is also a bar.
type grid struct {
	Title   string
	Columns []string
	Rows    []gridRow
}

type gridRow struct {
	Name  string
	Cells []gridCell
}

type gridCell struct {
	Text string
	// Length is nil for a cell without a time. Among cells that have one, that is a Miss.
	Length *float64
	Miss   bool
}

func newRun(saved *report.Run, from report.Folder) *run {
	r := &run{Run: saved}
	for _, result := range saved.Scenarios {
		s := &scenario{Scenario: result}
		s.link(from)
		for _, m := range s.Measurements {
			// Every deadline stands at the same place, with room beyond it for a miss.
			s.Bars = append(s.Bars, newBar(m, limit(m)/0.75))
		}
		r.Scenarios = append(r.Scenarios, s)
	}
	r.Recoveries, r.Grids = recoveries(r.Scenarios), grids(saved)
	slices.SortStableFunc(r.Scenarios, gravestFirst)
	return r
}

func limit(m report.Measurement) float64 { return *cmp.Or(m.DeadlineSeconds, m.NotBeforeSeconds) }

// newBar draws what never happened at full length.
func newBar(m report.Measurement, scale float64) bar {
	return bar{m, share(*cmp.Or(m.Seconds, &scale), scale), share(limit(m), scale)}
}

func share(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return math.Round(min(max(part/whole, 0), 1)*1000) / 10
}

// recoveries draws all of them to one scale.
func recoveries(scenarios []*scenario) (found []recovery) {
	scale, never := 0.0, math.Inf(1)
	for _, s := range scenarios {
		r := recovery{Scenario: s}
		for _, m := range s.Measurements {
			if r.Cause = s.Measurements[0].Since; m.Since == r.Cause && limit(m) > 0 && strings.HasPrefix(s.ID, "node-loss/") {
				r.Stages, scale = append(r.Stages, bar{Measurement: m}), max(scale, limit(m), *cmp.Or(m.Seconds, &scale))
			}
		}
		slices.SortStableFunc(r.Stages, func(a, b bar) int { return cmp.Compare(*cmp.Or(a.Seconds, &never), *cmp.Or(b.Seconds, &never)) })
		if len(r.Stages) > 0 {
			found = append(found, r)
		}
	}
	for _, r := range found {
		for i, stage := range r.Stages {
			r.Stages[i] = newBar(stage.Measurement, scale)
		}
	}
	return found
}

func grids(r *report.Run) (found []grid) {
	times, longest := map[string]float64{}, map[string]float64{}
	key := func(o history.Observation) string { return fmt.Sprintf("%q %q %q", o.Table, o.Row, o.Column) }
	for _, s := range r.Scenarios {
		for _, o := range s.Observations {
			if o.Seconds != nil {
				times[key(o)], longest[o.Table] = *o.Seconds, max(longest[o.Table], *o.Seconds)
			}
		}
	}
	for _, table := range r.Tabulate() {
		g := grid{Title: table.Title, Columns: table.Columns}
		_, timed := longest[table.Title]
		for _, row := range table.Rows {
			cells := make([]gridCell, len(row.Cells))
			for i, text := range row.Cells {
				cells[i] = gridCell{Text: text, Miss: timed && text != ""}
				if seconds, known := times[key(history.Observation{Table: table.Title, Row: row.Name, Column: table.Columns[i]})]; known {
					cells[i] = gridCell{Text: text, Length: new(share(seconds, longest[table.Title]))}
				}
			}
			g.Rows = append(g.Rows, gridRow{row.Name, cells})
		}
		found = append(found, g)
	}
	return found
}
