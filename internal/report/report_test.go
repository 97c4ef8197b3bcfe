package report_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/joshdk/go-junit"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report"
)

func runOf(verdicts ...check.Verdict) *report.Run {
	run := &report.Run{Profile: "flannel-iptables", Kubernetes: "v1.37.2"}
	for _, verdict := range verdicts {
		run.Scenarios = append(run.Scenarios, report.Scenario{ID: "area/" + string(verdict), Summary: "does it", Verdict: verdict, Reason: "why"})
	}
	return run
}

func savedSuite(t *testing.T, run *report.Run) junit.Suite {
	t.Helper()
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(run.Save(dir)).To(Succeed())
	suites, err := junit.IngestFile(filepath.Join(dir, "junit.xml"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(suites).To(HaveLen(1))
	return suites[0]
}

func TestExitStatus(t *testing.T) {
	for _, test := range []struct {
		run    *report.Run
		status int
	}{
		{runOf(check.Pass, check.Skipped), 0},
		{runOf(check.KnownDeviation), 0},
		{runOf(check.Pass, check.Fail), 1},
		{runOf(check.Inconclusive, check.Fail), 1},
		{runOf(check.Pass, check.Inconclusive), 2},
		{runOf(check.Skipped), 2},
		{runOf(), 2},
	} {
		NewWithT(t).Expect(report.ExitStatus(test.run.Gate())).To(Equal(test.status), "%v", test.run.Scenarios)
	}
}

func TestAnotherParserReadsTheJUnit(t *testing.T) {
	g, run := NewWithT(t), runOf(check.Pass, check.Fail, check.Inconclusive, check.Skipped)
	run.Scenarios[1].Reason = "a log said ]]></failure> & \x00\x1b[31m\xff\nand more"
	suite := savedSuite(t, run)
	g.Expect(suite.Name).To(Equal("netdrill flannel-iptables 1.37"))
	g.Expect(suite.Tests).To(HaveExactElements(
		And(HaveField("Name", "[area/pass] does it"), HaveField("Status", junit.StatusPassed)),
		And(HaveField("Status", junit.StatusFailed), HaveField("Message", HavePrefix("a log said ]]></failure> &"))),
		HaveField("Status", junit.StatusError),
		And(HaveField("Status", junit.StatusSkipped), HaveField("Message", "why")),
	))
}

func TestAClusterThatDidNotBootIsAFailedCase(t *testing.T) {
	g, run := NewWithT(t), runOf(check.Inconclusive)
	run.Boot.Error = "kubeadm init failed"
	g.Expect(savedSuite(t, run).Tests[0]).To(And(HaveField("Name", HavePrefix("[cluster/boot]")), HaveField("Status", junit.StatusFailed)))
	g.Expect(report.ExitStatus(run.Verdict)).To(Equal(2))
}

// The sample is a real run's report in the first format. No later release may drop or change any part of it.
func TestTheFirstFormatIsReadAndWrittenWhole(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	sample, err := os.ReadFile("testdata/v1.json")
	g.Expect(err).NotTo(HaveOccurred())
	var run report.Run
	g.Expect(json.Unmarshal(sample, &run)).To(Succeed())
	g.Expect(run.Save(dir)).To(Succeed())
	g.Expect(os.ReadFile(filepath.Join(dir, "report.json"))).To(MatchJSON(sample))
}

func TestScenariosFillOneTableTogether(t *testing.T) {
	g := NewWithT(t)
	cell := func(row, column, text string) history.Observation {
		return history.Observation{Table: "Detectors", Row: row, Column: column, Text: text}
	}
	run := report.Run{Scenarios: []report.Scenario{
		{Observations: []history.Observation{cell("healthz", "frozen", "1.9s")}},
		{Observations: []history.Observation{cell("canary", "api-cut", "9.2s"), cell("healthz", "api-cut", "never")}},
	}}
	g.Expect(run.Save(t.TempDir())).To(Succeed())
	g.Expect(run.Tables).To(Equal([]report.Table{{
		Title: "Detectors", Columns: []string{"frozen", "api-cut"},
		Rows: []report.Row{{Name: "healthz", Cells: []string{"1.9s", "never"}}, {Name: "canary", Cells: []string{"", "9.2s"}}},
	}}))
	var printed strings.Builder
	g.Expect(run.Print(&printed)).To(Succeed())
	g.Expect(printed.String()).To(MatchRegexp(`healthz +1\.9s +never`))
}
