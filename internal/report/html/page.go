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
		"legend":  func() string { return report.TableLegend },
		"columns": func() int { return timeline.Columns },
		"colour":  colour,
		"sign":    sign,
		"join":    strings.Join,
	}).ParseFS(files, "templates/*"))
})

// view is what the templates draw.
type view struct {
	report.Set

	Outcome check.Verdict
	Title   string
	Runs    []*run
	// Blocking and Others are the scenarios of all runs, gravest first.
	Blocking, Others []*scenario
	// Matrix is nil on the page of one run.
	Matrix *report.Table
}

// Anchor returns the id of a scenario's element, given its run's place on the page.
func (v view) Anchor(id string, runIndex int) string {
	if len(v.Set.Runs) == 1 {
		return anchor(id)
	}
	return fmt.Sprint(anchor(id), "-", runIndex+1)
}

// anchor returns the id of a scenario's element on its own run's page.
func anchor(id string) string { return strings.ReplaceAll(id, "/", "-") }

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
	gate := set.Gate()
	v := view{Set: set, Outcome: gate.Outcome(), Title: fmt.Sprintf("%d runs", len(set.Runs))}
	if len(set.Runs) == 1 {
		v.Title = set.Runs[0].Name()
	} else if table := gate.Table(); len(table.Rows) > 0 {
		v.Matrix = new(table.BlockingFirst())
	}
	var all []*scenario
	for i, saved := range set.Runs {
		r := newRun(saved, f)
		for _, s := range r.Scenarios {
			s.Anchor = v.Anchor(s.ID, i)
			if len(set.Runs) > 1 {
				s.Run = saved.Name()
			}
		}
		v.Runs = append(v.Runs, r)
		all = append(all, r.Scenarios...)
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

// sign gives each verdict a shape, so that none depends on colour.
func sign(verdict check.Verdict) string {
	return map[check.Verdict]string{check.Pass: "✓", check.Fail: "✗", check.Inconclusive: "?", check.Skipped: "–", check.KnownDeviation: "≈"}[verdict]
}

func seriesColour(index int) string {
	const colours = 6
	return fmt.Sprint("b", index%colours)
}

// colour returns the class of a row of probes.
func colour(row *timeline.Row) string {
	switch {
	case row.Backend > 0:
		return seriesColour(row.Backend - 1)
	case row.Outcome == history.TimedOut || row.Outcome == history.LookupFailed:
		return "silent"
	default:
		return "denied"
	}
}
