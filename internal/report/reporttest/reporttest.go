// Package reporttest gives tests a part of a real run, in the first formats.
package reporttest

import (
	"embed"
	"io/fs"
	"os"
	"testing"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report"
)

// The run's scenarios. Deviating shows a known deviation, Skipped is skipped, and the others pass.
const (
	Wedge     = "wedge/frozen"
	NodeLoss  = "node-loss/statefulset"
	Quick     = "service/hairpin"
	Deviating = "udp/flow-service-deleted"
	Skipped   = "node-loss/control-plane"
)

//go:embed run
var files embed.FS

// Run is a copy of it that a test may change.
type Run struct {
	report.Folder

	tb testing.TB
}

// Copy writes the run, which is of cilium-iptables at v1.37.2, into a temporary folder.
func Copy(tb testing.TB) Run {
	tb.Helper()
	r := Run{report.Folder(tb.TempDir()), tb}
	run, err := fs.Sub(files, "run")
	r.must(err)
	r.must(os.CopyFS(r.Dir(), run))
	return r
}

// Dir returns its folder.
func (r Run) Dir() string { return string(r.Folder) }

// EditReport changes its report.
func (r Run) EditReport(edit func(*report.Run)) Run {
	r.tb.Helper()
	run, err := report.Load(r.Folder)
	r.must(err)
	edit(run)
	r.must(run.Save(r.Folder))
	return r
}

// EditHistory changes one of its histories.
func (r Run) EditHistory(id string, edit func(*history.History)) Run {
	r.tb.Helper()
	h, err := history.Load(r.History(id))
	r.must(err)
	edit(h)
	r.must(h.Save(r.History(id)))
	return r
}

// Failing has the profile forget its known deviation, which makes that scenario a failure.
func (r Run) Failing() Run {
	r.tb.Helper()
	return r.EditHistory(Deviating, func(h *history.History) { h.Deviations = nil })
}

func (r Run) must(err error) {
	r.tb.Helper()
	if err != nil {
		r.tb.Fatal(err)
	}
}
