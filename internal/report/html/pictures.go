package html

import (
	"cmp"
	"math"
	"slices"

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
	Plot    *plot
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
	r.Recoveries = recoveries(r.Scenarios)
	r.Grids = grids(saved)
	slices.SortStableFunc(r.Scenarios, gravestFirst)
	return r
}

func limit(m report.Measurement) float64 { return *cmp.Or(m.DeadlineSeconds, m.NotBeforeSeconds) }

// newBar draws what never happened at full length.
func newBar(m report.Measurement, scale float64) bar {
	return bar{m, share(secondsOr(m, scale), scale), share(limit(m), scale)}
}

func share(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return math.Round(min(max(part/whole, 0), 1)*1000) / 10
}

// nodeLossArea has the scenarios whose measurements are the stages of one recovery.
const nodeLossArea = "node-loss"

// recoveries draws all of them to one scale.
func recoveries(scenarios []*scenario) []recovery {
	var found []recovery
	scale := 0.0
	for _, s := range scenarios {
		if s.Area() != nodeLossArea {
			continue
		}
		r := recovery{Scenario: s}
		for _, m := range stages(s.Measurements) {
			r.Cause = m.Since
			r.Stages = append(r.Stages, bar{Measurement: m})
			scale = max(scale, limit(m), secondsOr(m, 0))
		}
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

// stages returns the timed measurements that run from the first one's cause, in the order in which they came.
func stages(measurements []report.Measurement) []report.Measurement {
	timed := slices.DeleteFunc(slices.Clone(measurements), func(m report.Measurement) bool {
		return m.Since != measurements[0].Since || limit(m) <= 0
	})
	never := math.Inf(1)
	slices.SortStableFunc(timed, func(a, b report.Measurement) int { return cmp.Compare(secondsOr(a, never), secondsOr(b, never)) })
	return timed
}

func secondsOr(m report.Measurement, ifNever float64) float64 {
	if m.Seconds == nil {
		return ifNever
	}
	return *m.Seconds
}

func grids(r *report.Run) []grid {
	type place struct{ table, row, column string }
	times := map[place]float64{}
	longest := map[string]float64{}
	for _, s := range r.Scenarios {
		for _, o := range s.Observations {
			if o.Seconds != nil {
				times[place{o.Table, o.Row, o.Column}] = *o.Seconds
				longest[o.Table] = max(longest[o.Table], *o.Seconds)
			}
		}
	}
	var found []grid
	for _, table := range r.Tabulate() {
		g := grid{Title: table.Title, Columns: table.Columns, Plot: newPlot(r, table)}
		_, timed := longest[table.Title]
		for _, row := range table.Rows {
			cells := make([]gridCell, len(row.Cells))
			for i, text := range row.Cells {
				cells[i] = gridCell{Text: text, Miss: timed && text != ""}
				if seconds, known := times[place{table.Title, row.Name, table.Columns[i]}]; known {
					cells[i] = gridCell{Text: text, Length: new(share(seconds, longest[table.Title]))}
				}
			}
			g.Rows = append(g.Rows, gridRow{row.Name, cells})
		}
		found = append(found, g)
	}
	return found
}
