package report_test

import (
	"encoding/json"
	"encoding/xml"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/joshdk/go-junit"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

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
	g := NewWithT(t)
	dir := t.TempDir()
	g.Expect(run.Save(report.Folder(dir))).To(Succeed())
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
	g := NewWithT(t)
	run := runOf(check.Pass, check.Fail, check.Inconclusive, check.Skipped)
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

func TestJUnitCarriesMeasurementsTheEnvironmentAndTheDiagnosis(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	run := runOf(check.Fail)
	run.Environment = map[string]string{"kernel": "6.1.0", "image node": "sha256:abc"}
	failed := &run.Scenarios[0]
	failed.Measurements = []report.Measurement{{Name: "it follows", Seconds: new(6.25), DeadlineSeconds: new(5.0)}}
	failed.Violations = []report.Violation{{Via: "worker2"}, {Via: "worker2"}}
	failed.Diagnoses = []history.Diagnosis{{Layer: "rules stale", Where: "worker2", Evidence: "they lead to web-0"}}
	suite := savedSuite(t, run)
	g.Expect(suite.Properties).To(And(HaveKeyWithValue("kernel", "6.1.0"), HaveKeyWithValue("image node", "sha256:abc")))
	g.Expect(suite.Tests[0].Message).To(Equal("why; failed through worker2; diagnosis: rules stale (worker2): they lead to web-0"))

	// That parser takes only a case's attributes for its properties.
	var parsed struct {
		Properties []report.Property `xml:"testsuite>testcase>properties>property"`
	}
	g.Expect(run.Save(report.Folder(dir))).To(Succeed())
	text, err := os.ReadFile(filepath.Join(dir, report.JUnitFile))
	g.Expect(xml.Unmarshal(text, &parsed), err).To(Succeed())
	g.Expect(parsed.Properties).To(ContainElements(
		report.Property{Name: "it follows: seconds", Value: "6.25"}, report.Property{Name: "it follows: deadlineSeconds", Value: "5"}))
}

func TestJUnitStaysValidWithAnyBytes(t *testing.T) {
	NewWithT(t).Expect(flag.Set("rapid.seed", "1")).To(Succeed())
	awkward := rapid.SampledFrom([]string{"]]>", "<", "&", `"`, "\x00", "\x1b", "\r\n", "\xff", "\xed\xa0\x80", "\ufffe"})
	pieces := rapid.SliceOf(rapid.OneOf(awkward, rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) })))
	rapid.Check(t, func(property *rapid.T) {
		text := strings.Join(pieces.Draw(property, "text"), "")
		run := runOf(check.Fail, check.Inconclusive, check.KnownDeviation)
		run.Environment = map[string]string{text: text}
		for i := range run.Scenarios {
			run.Scenarios[i].Reason = text
			run.Scenarios[i].Summary = text
		}
		NewWithT(property).Expect(savedSuite(t, run).Totals).To(And(HaveField("Failed", 1), HaveField("Error", 1), HaveField("Skipped", 1)))
	})
}

func TestJUnitDoesNotPassARunThatPlayedNothing(t *testing.T) {
	NewWithT(t).Expect(savedSuite(t, runOf(check.Skipped)).Totals).To(HaveField("Error", 1))
}

func TestAClusterThatDidNotBootIsAFailedCase(t *testing.T) {
	g := NewWithT(t)
	run := runOf(check.Inconclusive)
	run.Boot.Error = "kubeadm init failed"
	g.Expect(savedSuite(t, run).Tests[0]).To(And(HaveField("Name", HavePrefix("[cluster/boot]")), HaveField("Status", junit.StatusFailed)))
	g.Expect(report.ExitStatus(run.Verdict)).To(Equal(2))
}

// The sample is a real run's report in the first format. No later release may drop or change any part of it.
func TestTheFirstFormatIsReadAndWrittenWhole(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	sample, err := os.ReadFile("testdata/v1.json")
	g.Expect(err).NotTo(HaveOccurred())
	var run report.Run
	g.Expect(json.Unmarshal(sample, &run)).To(Succeed())
	g.Expect(run.Save(report.Folder(dir))).To(Succeed())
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
	g.Expect(run.Save(report.Folder(t.TempDir()))).To(Succeed())
	g.Expect(run.Tables).To(Equal([]report.ObservationTable{{
		Title: "Detectors", Columns: []string{"frozen", "api-cut"},
		Rows: []report.ObservationRow{{Name: "healthz", Cells: []string{"1.9s", "never"}}, {Name: "canary", Cells: []string{"", "9.2s"}}},
	}}))
	var printed strings.Builder
	g.Expect(run.Print(&printed)).To(Succeed())
	g.Expect(printed.String()).To(MatchRegexp(`healthz +1\.9s +never`))
}

func TestTheOutputEndsWithWhatBlocksTheGate(t *testing.T) {
	g := NewWithT(t)
	var printed strings.Builder
	g.Expect(runOf(check.Fail, check.Inconclusive, check.Pass, check.KnownDeviation, check.Skipped).Print(&printed)).To(Succeed())
	g.Expect(printed.String()).To(HaveSuffix(`
SKIPPED [area/skipped] why

KNOWN-DEVIATION [area/known-deviation] why

INCONCLUSIVE [area/inconclusive] why

FAIL [area/fail] why

FAIL on flannel-iptables at v1.37.2, in 0s: 1 passed, 1 failed, 1 inconclusive, 1 skipped, 1 known-deviation; scenarios: 4 played, 1 skipped
`))
}
