package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report"
)

// expectation is how a scenario must go wrong.
type expectation struct {
	Scenario   string            `yaml:"scenario"`
	Violations []check.Violation `yaml:"violations"`
	// Claim, if it is named, is the only one that may fail.
	Claim     string   `yaml:"claim"`
	Diagnoses []string `yaml:"diagnoses"`
	Where     string   `yaml:"where"`
	// Inconclusive is set in place of all those for a fault that must not fail, and matches the reason.
	Inconclusive string `yaml:"inconclusive"`
}

// miss says how a result differs from the expectation, or returns "" if the fault was caught for the right reason.
func (e expectation) miss(s report.Scenario) string {
	if e.Inconclusive != "" {
		if matches, _ := regexp.MatchString(e.Inconclusive, s.Reason); !matches || s.Verdict != check.Inconclusive { // a bad pattern matches nothing
			return fmt.Sprintf("it is %s, and not inconclusive for %q: %s", s.Verdict, e.Inconclusive, s.Headline())
		}
		return ""
	}
	if s.Verdict != check.Fail && s.Verdict != check.KnownDeviation || len(s.Violations) == 0 {
		return fmt.Sprintf("it is %s, with no violation: %s", s.Verdict, s.Headline())
	}
	for _, v := range s.Violations {
		if !slices.Contains(e.Violations, v.Kind) || e.Claim != "" && v.Claim != e.Claim {
			return fmt.Sprintf("it failed in another way: %s, in %q", v.Kind, v.Claim)
		}
	}
	if len(e.Diagnoses) > 0 && !slices.ContainsFunc(s.Diagnoses, e.names) {
		return fmt.Sprintf("it was diagnosed as %v, and not as %s", s.Diagnoses, strings.TrimSpace(strings.Join(e.Diagnoses, " or ")+" "+e.Where))
	}
	if blameless := slices.DeleteFunc(s.FailedVia(), func(via string) bool { return via == e.Where }); e.Where != "" && len(blameless) > 0 {
		return "it also blames " + strings.Join(blameless, ", ")
	}
	return ""
}

func (e expectation) names(d history.Diagnosis) bool {
	return slices.Contains(e.Diagnoses, d.Layer) && (e.Where == "" || d.Where == e.Where)
}
