package report_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
)

func TestAGatePassesOnlyIfEveryEntryThatCountsDoes(t *testing.T) {
	passed := report.Entry{Run: runOf(check.Pass)}
	for name, test := range map[string]struct {
		entries []report.Entry
		verdict check.Verdict
	}{
		"a pass":              {[]report.Entry{passed}, check.Pass},
		"a known bug":         {[]report.Entry{{Run: runOf(check.KnownDeviation)}}, check.Pass},
		"an advisory failure": {[]report.Entry{passed, {Run: runOf(check.Fail), Advisory: true}}, check.Pass},
		"no entry":            {nil, check.Inconclusive},
		"none that counts":    {[]report.Entry{{Run: runOf(check.Pass), Advisory: true}}, check.Inconclusive},
		"no report":           {[]report.Entry{passed, {}}, check.Inconclusive},
		"a scenario less":     {[]report.Entry{{Run: runOf(check.Pass), Scenarios: []string{"udp/flow"}}}, check.Inconclusive},
		"an objection":        {[]report.Entry{{Run: runOf(check.Pass), Objections: []string{"it differs"}}}, check.Inconclusive},
		"an objected failure": {[]report.Entry{{Run: runOf(check.Fail), Objections: []string{"it differs"}}}, check.Fail},
	} {
		g := NewWithT(t)
		gate := report.Gate{Entries: test.entries}
		g.Expect(gate.Verdict()).To(Equal(test.verdict), name)
		g.Expect(gate.Set().Gate().Verdict()).To(Equal(test.verdict), "the page must agree: "+name)
	}
}

func TestTheTableTellsAMissingScenarioFromOneThatWasNotRequired(t *testing.T) {
	table := report.Gate{Entries: []report.Entry{
		{Name: "one", Run: runOf(check.Pass), Scenarios: []string{"area/pass", "udp/flow"}},
		{Name: "two", Run: runOf(check.Pass), Scenarios: []string{"area/pass"}},
		{Name: "untried", Scenarios: []string{"dns/name"}, Advisory: true},
	}}.Table()
	NewWithT(t).Expect(table.BlockingFirst().Text()).To(Equal([][]string{
		{"Scenario", "one", "two"},
		{"udp/flow", "MISSING", ""},
		{"area/pass", "pass", "pass"},
	}))
}
