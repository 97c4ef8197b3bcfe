package html_test

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/reporttest"
)

// forms are all the ways in which one run is shown.
type forms struct{ terminal, lastLine, page, banner, junit, markdown string }

func show(t *testing.T, run *report.Run) (forms, *report.Run) {
	t.Helper()
	g := NewWithT(t)
	f := report.Folder(t.TempDir())
	set := report.Set{Runs: []*report.Run{run}}
	g.Expect(run.Save(f)).To(Succeed())
	var terminal strings.Builder
	g.Expect(run.Print(&terminal)).To(Succeed())
	junit, err := os.ReadFile(f.File(report.JUnitFile))
	g.Expect(err).NotTo(HaveOccurred())
	loaded, err := report.Load(f)
	g.Expect(err).NotTo(HaveOccurred())

	shown := forms{terminal: terminal.String(), page: saved(t, set, f), junit: string(junit), markdown: set.Gate().Summary().Markdown()}
	lines := strings.Split(strings.TrimSpace(shown.terminal), "\n")
	shown.lastLine = lines[len(lines)-1]
	_, shown.banner, _ = strings.Cut(shown.page, "<header")
	shown.banner, _, _ = strings.Cut(shown.banner, "</header>")
	return shown, loaded
}

func TestARunOfOnlyKnownBugsIsNoPassAndDoesNotBlock(t *testing.T) {
	g := NewWithT(t)
	run := &report.Run{Scenarios: []report.Scenario{{ID: "udp/one", Verdict: check.KnownDeviation}, {ID: "udp/two", Verdict: check.Skipped}}}
	shown, loaded := show(t, run)
	g.Expect([]string{shown.lastLine, shown.banner, shown.markdown}).To(HaveEach(ContainSubstring("a known bug was reproduced")))
	g.Expect([]string{shown.terminal, shown.markdown}).NotTo(ContainElement(ContainSubstring("PASS")))
	g.Expect(shown.page).To(And(ContainSubstring("<title>known-deviation"), Not(ContainSubstring("✓"))))
	g.Expect(loaded.Verdict).To(Equal(check.KnownDeviation))
	g.Expect(report.ExitStatus(loaded.Verdict)).To(BeZero())

	passed := &report.Run{Scenarios: []report.Scenario{{ID: "udp/one", Verdict: check.Pass}}}
	g.Expect(report.Set{Runs: []*report.Run{run, passed}}.Gate().Summary().Conclusion).To(Equal("PASS: 1 of 2 runs passed, and a known bug was reproduced in 1"))
}

func TestTheVerdictSaysWhatItCoveredAndWhereItFailed(t *testing.T) {
	g := NewWithT(t)
	shown, loaded := show(t, &report.Run{
		Setup: &report.Setup{}, Images: report.ExistingCluster,
		Nodes: []report.Node{{Name: "worker"}, {Name: "worker4"}, {Name: "worker5"}, {Name: "gpu", Reason: "not ready"}},
		Scenarios: []report.Scenario{
			{ID: "wedge/canary", Verdict: check.Fail, Probed: []string{"worker", "worker4"}, Violations: []report.Violation{{Via: "worker4"}}},
			{ID: "udp/one", Verdict: check.KnownDeviation, Probed: []string{"worker"}, Violations: []report.Violation{{Via: "worker"}}},
			{ID: "wedge/frozen", Verdict: check.Skipped},
			{ID: "udp/later", Verdict: check.Inconclusive, Reason: "not run: it ended", NotRun: report.EndedEarly},
		},
	})
	const coverage = "scenarios: 2 played, 1 skipped, 1 not run; probed worker, worker4; not probed: worker5 (no scenario used it), gpu (not ready)"
	g.Expect([]string{shown.lastLine, shown.banner}).To(HaveEach(ContainSubstring("; failed through worker4; " + coverage)))
	g.Expect(shown.markdown).To(ContainSubstring(coverage))
	for _, property := range []string{
		`"scenariosPlayed" value="2"`, `"scenariosSkipped" value="1"`, `"nodesProbed" value="worker, worker4"`,
		`"nodesNotProbed" value="worker5 (no scenario used it), gpu (not ready)"`, `"failedThrough" value="worker4"`,
	} {
		g.Expect(shown.junit).To(ContainSubstring(property))
	}
	g.Expect(loaded.Coverage).To(Equal(&report.Coverage{
		Played: 2, Skipped: 1, NotRun: 1, Probed: []string{"worker", "worker4"},
		Unprobed: []report.Node{{Name: "worker5", Reason: "no scenario used it"}, {Name: "gpu", Reason: "not ready"}},
	}))
}

func TestANodeCountsAsProbedOnlyIfProbesPassedIt(t *testing.T) {
	g := NewWithT(t)
	h, err := history.Load(reporttest.Copy(t).History(reporttest.Wedge))
	g.Expect(err).NotTo(HaveOccurred())
	var s report.Scenario
	s.Judge(h)
	g.Expect(s.Probed).To(Equal([]string{"control-plane", "worker", "worker2"}))

	for i, stream := range h.Streams {
		if stream.Client.Node == "worker2" || stream.Via() == "worker2" {
			h.Streams[i].Samples = nil
		}
	}
	s.Judge(h)
	g.Expect(s.Probed).To(Equal([]string{"control-plane", "worker"}))
}

func TestAClaimWithoutADeadlineIsNotShownAsATime(t *testing.T) {
	g := NewWithT(t)
	shown, _ := show(t, &report.Run{Scenarios: []report.Scenario{{ID: "proxy/restart", Verdict: check.Fail, Measurements: []report.Measurement{
		{Name: "no request is lost", Verdict: check.Fail, DeadlineSeconds: new(0.0)},
		{Name: "flows stay", Verdict: check.Pass, Seconds: new(0.0), DeadlineSeconds: new(0.0)},
	}}}})
	g.Expect(shown.terminal).To(And(MatchRegexp(`no request is lost +fail +did not hold +no deadline\n`), MatchRegexp(`flows stay +held +no deadline\n`)))
	g.Expect(shown.junit).To(And(ContainSubstring(`"no request is lost: verdict" value="fail"`), Not(MatchRegexp(`(?i)seconds|not seen`))))
	g.Expect(shown.page).To(And(ContainSubstring("did not hold"), Not(ContainSubstring(`title="0s`))))
}

func TestAKeptClusterThatWasChangedDoesNotPassAsItsProfile(t *testing.T) {
	g := NewWithT(t)
	const change = "proxyMode is nftables, not iptables"
	shown, loaded := show(t, &report.Run{Drift: []string{change}, Scenarios: []report.Scenario{{ID: "udp/one", Verdict: check.Pass}}})
	g.Expect([]string{shown.terminal, shown.banner, shown.junit, shown.markdown}).To(HaveEach(ContainSubstring(change)))
	g.Expect(loaded.Verdict).To(Equal(check.Inconclusive))
}
