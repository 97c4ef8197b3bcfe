package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/diagnosis"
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
	// Where is the faulty node, if there is one.
	Where string `yaml:"where"`
	// Spreads means that the fault also harms traffic that enters by other nodes.
	Spreads bool `yaml:"spreads"`
	// Culprit matches the rule, setting or process that a diagnosis must name. Without it, none may be named.
	Culprit string `yaml:"culprit"`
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
	if blameless := slices.DeleteFunc(s.FailedVia(), func(via string) bool { return via == e.Where }); e.Where != "" && !e.Spreads && len(blameless) > 0 {
		return "it also blames " + strings.Join(blameless, ", ")
	}
	if len(e.Diagnoses) == 0 {
		return ""
	}
	switch g := e.grade(s.Diagnoses); {
	case g.wrong:
		return fmt.Sprintf("it was diagnosed wrongly, in %v", s.Diagnoses)
	case !g.placed || e.Culprit != "" && !g.named:
		return fmt.Sprintf("it was diagnosed as %v, and not as %s", s.Diagnoses, strings.Join(strings.Fields(strings.Join(e.Diagnoses, " or ")+" "+e.Where+" "+e.Culprit), " "))
	default:
		return ""
	}
}

// grade is how good a fault's diagnoses are.
type grade struct {
	// placed means that one has the right layer and node, and named that one has the right culprit.
	placed, named bool
	// wrong means that one blames another node or another culprit.
	wrong bool
}

func (e expectation) grade(diagnoses []history.Diagnosis) (g grade) {
	for _, d := range diagnoses {
		there := e.Where == "" || d.Where == e.Where
		right, _ := regexp.MatchString(e.Culprit, d.Culprit) // a bad pattern matches nothing
		right = right && e.Culprit != ""
		g.placed = g.placed || there && slices.Contains(e.Diagnoses, d.Layer)
		g.named = g.named || there && right
		g.wrong = g.wrong || !there && d.Layer != diagnosis.Undetermined || d.Culprit != "" && !right
	}
	return g
}
