// Package html writes report.html: one file that needs no network and runs no script.
package html

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"sync"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/timeline"
)

//go:embed templates
var files embed.FS

// templates are parsed on first use, as most of the program's processes play a scenario and draw nothing.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"legend":  func() string { return report.BriefLegend },
		"columns": func() int { return timeline.Columns },
		"colour":  colour,
		"sign":    sign,
		"join":    strings.Join,
	}).ParseFS(files, "templates/*"))
})

// view is what the templates draw.
type view struct {
	report.Set

	Title string
	Runs  []*run
	// Blocking and Others are the scenarios of all runs, gravest first.
	Blocking, Others []*scenario
	Matrix           []matrixRow
}

type matrixRow struct {
	ID string
	// Cells are nil where a run lacks the scenario.
	Cells []*scenario
}

// Save writes report.html into a folder.
func Save(set report.Set, f report.Folder) error {
	v, err := newView(set, f)
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if err := templates().ExecuteTemplate(&page, "page", v); err != nil {
		return err
	}
	return atomicfile.Write(f.File(report.PageFile), bytes.ToValidUTF8(page.Bytes(), []byte("\uFFFD")))
}

func newView(set report.Set, f report.Folder) (view, error) {
	v := view{Set: set, Title: fmt.Sprintf("%d runs", len(set.Runs))}
	var all []*scenario
	for i, saved := range set.Runs {
		r := newRun(saved, f)
		for _, s := range r.Scenarios {
			if s.Anchor = strings.ReplaceAll(s.ID, "/", "-"); len(set.Runs) > 1 {
				s.Anchor, s.Run = fmt.Sprint(s.Anchor, "-", i+1), saved.Name()
			}
		}
		v.Runs, all = append(v.Runs, r), append(all, r.Scenarios...)
	}
	if len(set.Runs) == 1 {
		v.Title = set.Runs[0].Name()
	} else {
		v.Matrix = matrix(set.IDs(), v.Runs)
	}
	slices.SortStableFunc(all, gravestFirst)
	for _, s := range all {
		if s.Verdict.Blocks() && !s.Unplayed() {
			v.Blocking = append(v.Blocking, s)
		} else {
			v.Others = append(v.Others, s)
		}
	}
	return v, draw(all)
}

func matrix(ids []string, runs []*run) (rows []matrixRow) {
	for _, id := range ids {
		row := matrixRow{id, make([]*scenario, len(runs))}
		for column, r := range runs {
			if i := slices.IndexFunc(r.Scenarios, func(s *scenario) bool { return s.ID == id }); i >= 0 {
				row.Cells[column] = r.Scenarios[i]
			}
		}
		rows = append(rows, row)
	}
	blocks := func(row matrixRow) bool {
		return slices.ContainsFunc(row.Cells, func(s *scenario) bool { return s != nil && s.Verdict.Blocks() })
	}
	return slices.Concat(slices.DeleteFunc(slices.Clone(rows), func(row matrixRow) bool { return !blocks(row) }), slices.DeleteFunc(rows, blocks))
}

// sign gives each verdict a shape, so that none depends on colour.
func sign(verdict check.Verdict) string {
	return map[check.Verdict]string{check.Pass: "✓", check.Fail: "✗", check.Inconclusive: "?", check.Skipped: "–", check.KnownDeviation: "≈"}[verdict]
}

// colour returns the class of a row of probes.
func colour(row *timeline.Row) string {
	const backendColours = 6
	switch {
	case row.Backend > 0:
		return fmt.Sprint("b", (row.Backend-1)%backendColours)
	case row.Outcome == history.TimedOut || row.Outcome == history.LookupFailed:
		return "silent"
	default:
		return "denied"
	}
}
