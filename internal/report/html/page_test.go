package html_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/html"
	"github.com/netdrill/netdrill/internal/report/rejudge"
	"github.com/netdrill/netdrill/internal/report/reporttest"
)

// render writes the page of some runs into the first one's folder, and returns its text.
func render(tb testing.TB, runs ...reporttest.Run) string {
	tb.Helper()
	var dirs []string
	for _, run := range runs {
		dirs = append(dirs, run.Dir())
	}
	found, err := rejudge.Find(dirs, nil)
	NewWithT(tb).Expect(err).NotTo(HaveOccurred())
	set, err := found.Judge(tb.Context())
	NewWithT(tb).Expect(err).NotTo(HaveOccurred())
	return saved(tb, set, runs[0].Folder)
}

func saved(tb testing.TB, set report.Set, f report.Folder) string {
	tb.Helper()
	g := NewWithT(tb)
	g.Expect(html.Save(set, f)).To(Succeed())
	text, err := os.ReadFile(f.File(report.PageFile))
	g.Expect(err).NotTo(HaveOccurred())
	return string(text)
}

const hostile = `"><img src=x onerror=alert(1)></pre></style><script>alert(1)</script>`

// hostileRun has markup wherever a cluster or a profile could put it.
func hostileRun(tb testing.TB) reporttest.Run {
	tb.Helper()
	return reporttest.Copy(tb).Failing().EditReport(func(run *report.Run) {
		run.Profile = hostile
		run.Environment = map[string]string{hostile: hostile}
	}).EditHistory(reporttest.Deviating, func(h *history.History) {
		h.Diagnoses = []history.Diagnosis{{Layer: hostile, Where: hostile, Evidence: hostile + "\xff"}}
		h.Observations = []history.Observation{{Table: hostile, Row: hostile, Column: hostile, Text: hostile}}
		h.Events = append(h.Events, history.Event{At: h.Ended, Kind: history.Action, What: hostile})
		h.Streams[0].Client.Node = hostile
		h.Streams[0].Samples[0].Backend.Pod = hostile
	})
}

func TestTextStaysText(t *testing.T) {
	NewWithT(t).Expect(render(t, hostileRun(t))).To(And(ContainSubstring("&lt;script&gt;"), Not(ContainSubstring("<script")), Not(ContainSubstring("<img"))))
}

func TestAFailureComesFirstWithLinksToItsEvidence(t *testing.T) {
	g := NewWithT(t)
	run := reporttest.Copy(t).Failing().EditReport(func(run *report.Run) {
		for i, scenario := range run.Scenarios {
			run.Scenarios[i].Again = "netdrill run --focus " + scenario.ID
		}
	})
	g.Expect(atomicfile.Write(run.Evidence(reporttest.Deviating)+"/worker/a #1.txt", nil)).To(Succeed())
	_, first, _ := strings.Cut(render(t, run), `<details class="scenario"`)
	first, _, _ = strings.Cut(first, `<details class="scenario"`)
	g.Expect(first).To(And(
		HavePrefix(" open>"), ContainSubstring(`class="misses"`),
		ContainSubstring(`href="./evidence/udp-flow-service-deleted/worker/a%20%231.txt"`),
		ContainSubstring("netdrill run --focus "+reporttest.Deviating),
	))
}

func TestAKnownDeviationLinksToItsCauseAndWhatWasNotRunIsOnlyCounted(t *testing.T) {
	run := reporttest.Copy(t).EditReport(func(run *report.Run) {
		run.Scenarios = append(run.Scenarios, report.Scenario{ID: "udp/later", Verdict: check.Inconclusive, Reason: "not run: it ended", NotRun: report.EndedEarly})
	})
	NewWithT(t).Expect(render(t, run)).To(And(
		ContainSubstring(`<a href="https://github.com/kubernetes/kubernetes/pull/141371">`),
		ContainSubstring("<title>inconclusive"), ContainSubstring("1 of 6 scenarios not run: it ended"), Not(ContainSubstring(" open>")),
	))
}

func TestAWholeMatrixStaysSmallAndKeepsTheTimelinesOfItsFailures(t *testing.T) {
	g := NewWithT(t)
	run := reporttest.Copy(t).Failing()
	found, err := rejudge.Find([]string{run.Dir()}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	one, err := found.Judge(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	const runs, scenarios = 21, 49
	var set report.Set
	for i := range runs {
		copied := *one.Runs[0]
		for copied.Profile = fmt.Sprint("profile-", i); len(copied.Scenarios) < scenarios; {
			wedge, _ := copied.Scenario(reporttest.Wedge)
			wedge.ID = fmt.Sprint(wedge.ID, len(copied.Scenarios))
			copied.Scenarios = append(copied.Scenarios, wedge)
		}
		set.Runs = append(set.Runs, &copied)
	}
	text := saved(t, set, run.Folder)
	g.Expect(len(text)).To(BeNumerically("<", 5_000_000))
	blocking, _, _ := strings.Cut(text, `<details class="run"`)
	g.Expect(strings.Count(blocking, `class="timeline"`)).To(Equal(runs))
}
