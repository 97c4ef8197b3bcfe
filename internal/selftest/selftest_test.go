package main

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/report"
)

func TestEveryFaultIsAProfileAndHasAnExpectation(t *testing.T) {
	g, dir := NewWithT(t), filepath.Join("..", "..", faultsDir)
	expected, err := load(dir, "")
	g.Expect(err).NotTo(HaveOccurred())
	for _, e := range expected {
		g.Expect(profile.Load(filepath.Join(dir, e.Fault+".yaml"))).To(HaveField("Name", e.Fault))
		g.Expect(check.Violations()).To(ContainElements(e.Violations))
	}
	g.Expect(filepath.Glob(filepath.Join(dir, "*.yaml"))).To(HaveLen(len(expected) + 1))
}

func TestOnlyTheRightFailureIsACatch(t *testing.T) {
	e := expectation{Violations: []check.Violation{check.Unanswered}, Diagnoses: []string{"rules stale"}, Where: "worker"}
	for says, spoil := range map[string]func(*report.Scenario){
		"^$":                 func(*report.Scenario) {},
		"it is inconclusive": func(s *report.Scenario) { s.Verdict = check.Inconclusive },
		"with no violation":  func(s *report.Scenario) { s.Violations = nil },
		"in another way":     func(s *report.Scenario) { s.Violations = append(s.Violations, report.Violation{Kind: check.Stranger}) },
		"was diagnosed as":   func(s *report.Scenario) { s.Diagnoses[0].Where = "worker2" },
		"also blames worker2": func(s *report.Scenario) {
			s.Violations = append(s.Violations, report.Violation{Kind: check.Unanswered, Via: "worker2"})
		},
	} {
		s := report.Scenario{
			Verdict: check.Fail, Violations: []report.Violation{{Kind: check.Unanswered, Via: "worker"}},
			Diagnoses: []history.Diagnosis{{Layer: "rules stale", Where: "worker"}},
		}
		spoil(&s)
		NewWithT(t).Expect(e.miss(s)).To(MatchRegexp(says))
	}
}
