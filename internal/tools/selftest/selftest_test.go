package main

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run/session"
	_ "github.com/netdrill/netdrill/scenarios"
)

func TestEveryFaultIsAProfileAndEveryAreaHasOne(t *testing.T) {
	g, dir := NewWithT(t), filepath.Join("..", "..", "..", dataDir)
	faults, err := load[fault](filepath.Join(dir, "faults.yaml"), "")
	g.Expect(err).NotTo(HaveOccurred())
	var areas []string
	for _, f := range faults {
		g.Expect(profile.Load(filepath.Join(dir, "faults", f.Name+".yaml"))).To(HaveField("Name", f.Name))
		g.Expect(check.Violations()).To(ContainElements(f.Violations))
		if f.Inconclusive == "" {
			g.Expect(f.Diagnoses).NotTo(BeEmpty(), f.Name)
			areas = append(areas, path.Dir(f.Scenario))
		}
	}
	g.Expect(filepath.Glob(filepath.Join(dir, "faults", "*.yaml"))).To(HaveLen(len(faults)))

	for _, spec := range ginkgo.PreviewSpecs("areas").SpecReports {
		id, _, _ := session.ParseTitle(spec.LeafNodeText) // one without an id has no area
		g.Expect(areas).To(ContainElement(path.Dir(id)))
	}
}

func TestTheSeedMovesEachFaultToEveryNode(t *testing.T) {
	g, dir := NewWithT(t), filepath.Join("..", "..", "..", dataDir)
	faults, err := load[fault](filepath.Join(dir, "faults.yaml"), "")
	g.Expect(err).NotTo(HaveOccurred())
	moved := t.TempDir()
	for _, f := range slices.DeleteFunc(faults, func(f fault) bool { return f.Where != anyNode }) {
		nodes := map[string]bool{}
		for seed := int64(1); seed < 50 && len(nodes) < 3; seed++ {
			placed, file, err := f.place(filepath.Join(dir, "faults", f.Name+".yaml"), moved, seed)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(profile.Load(file)).To(HaveField("NodeSetup", ConsistOf(HaveField("Nodes", ConsistOf(placed.Where)))), f.Name)
			nodes[placed.Where] = true
		}
		g.Expect(nodes).To(HaveLen(3), f.Name)
	}
}

func TestEveryBugIsInTheTrackRecord(t *testing.T) {
	g := NewWithT(t)
	bugs, err := load[bug](filepath.Join("..", "..", "..", dataDir, "regressions.yaml"), "")
	g.Expect(err).NotTo(HaveOccurred())
	record, err := os.ReadFile(filepath.Join("..", "..", "..", "docs", "track-record.md"))
	g.Expect(err).NotTo(HaveOccurred())
	for _, b := range bugs {
		g.Expect(string(record)).To(MatchRegexp(`\[%s\].*%s`, b.Name, b.Scenario))
	}
}

func TestABugIsCaughtOnlyIfTheSoundReleasePasses(t *testing.T) {
	b := bug{expectation: expectation{Scenario: "udp/one", Violations: []check.Violation{check.StaleBackend}}}
	run := func(verdict check.Verdict, violations ...report.Violation) *report.Run {
		return &report.Run{Scenarios: []report.Scenario{{ID: b.Scenario, Verdict: verdict, Violations: violations}}}
	}
	g, broken := NewWithT(t), run(check.KnownDeviation, report.Violation{Kind: check.StaleBackend})
	g.Expect(b.judge(broken, run(check.Pass))).To(BeEmpty())
	g.Expect(b.judge(broken, broken)).To(ContainSubstring("it is known-deviation"))
	g.Expect(b.judge(broken, run(check.Skipped))).To(ContainSubstring("it is skipped"))
	g.Expect(b.judge(run(check.Pass), run(check.Pass))).To(ContainSubstring("with no violation"))
}

func TestOnlyTheRightFailureIsACatch(t *testing.T) {
	e := expectation{Violations: []check.Violation{check.Unanswered}, Diagnoses: []string{"rules stale"}, Where: "worker", Culprit: "^kube-proxy$"}
	for says, spoil := range map[string]func(*report.Scenario){
		"^$":                 func(*report.Scenario) {},
		"it is inconclusive": func(s *report.Scenario) { s.Verdict = check.Inconclusive },
		"with no violation":  func(s *report.Scenario) { s.Violations = nil },
		"in another way":     func(s *report.Scenario) { s.Violations = append(s.Violations, report.Violation{Kind: check.Stranger}) },
		"was diagnosed as":   func(s *report.Scenario) { s.Diagnoses[0].Culprit = "" },
		"wrongly.*worker2": func(s *report.Scenario) {
			s.Diagnoses = append(s.Diagnoses, history.Diagnosis{Layer: "dropped", Where: "worker2"})
		},
		"diagnosed wrongly": func(s *report.Scenario) { s.Diagnoses[0].Culprit = "kubelet" },
		"also blames worker2": func(s *report.Scenario) {
			s.Violations = append(s.Violations, report.Violation{Kind: check.Unanswered, Via: "worker2"})
		},
	} {
		s := report.Scenario{
			Verdict: check.Fail, Violations: []report.Violation{{Kind: check.Unanswered, Via: "worker"}},
			Diagnoses: []history.Diagnosis{{Layer: "rules stale", Where: "worker", Culprit: "kube-proxy"}},
		}
		spoil(&s)
		NewWithT(t).Expect(e.miss(s)).To(MatchRegexp(says))
	}
}
