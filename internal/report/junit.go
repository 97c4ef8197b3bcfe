package report

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/onsi/ginkgo/v2/reporters"

	"github.com/netdrill/netdrill/framework/check"
)

const bootCase = "[cluster/boot] the cluster boots and proves itself ready"

func (r *Run) junit() ([]byte, error) {
	suite := reporters.JUnitTestSuite{
		Name: fmt.Sprintf("netdrill %s %s", r.Profile, minorVersion(r.Kubernetes)), Package: "netdrill",
		Time: r.Seconds, Timestamp: r.Began.UTC().Format("2006-01-02T15:04:05"),
		Properties: reporters.JUnitProperties{Properties: []reporters.JUnitProperty{
			{Name: "profile", Value: r.Profile},
			{Name: "kubernetes", Value: r.Kubernetes},
			{Name: "images", Value: r.Images},
			{Name: "seed", Value: fmt.Sprint(r.Seed)},
		}},
	}
	// Only a failed boot is a case, so that in a run that got going each case is a scenario.
	if r.Boot.Error != "" {
		addCase(&suite, bootCase, Scenario{Verdict: check.Fail, Reason: r.Boot.Error, Seconds: r.Boot.Seconds})
	}
	for _, scenario := range r.Scenarios {
		addCase(&suite, fmt.Sprintf("[%s] %s", scenario.ID, scenario.Summary), scenario)
	}
	encoded, err := xml.MarshalIndent(reporters.JUnitTestSuites{
		Tests: suite.Tests, Errors: suite.Errors, Failures: suite.Failures, Time: suite.Time,
		TestSuites: []reporters.JUnitTestSuite{suite},
	}, "", "  ")
	return append([]byte(xml.Header), encoded...), err
}

func addCase(suite *reporters.JUnitTestSuite, name string, scenario Scenario) {
	testCase := reporters.JUnitTestCase{Name: name, Classname: suite.Name, Status: string(scenario.Verdict), Time: scenario.Seconds}
	headline, _, _ := strings.Cut(scenario.Reason, "\n")
	switch scenario.Verdict {
	case check.Pass:
	case check.Fail:
		suite.Failures++
		testCase.Failure = &reporters.JUnitFailure{Message: headline, Type: string(check.Fail), Description: scenario.Reason}
	case check.Skipped, check.KnownDeviation:
		suite.Skipped++
		testCase.Skipped = &reporters.JUnitSkipped{Message: scenario.Reason}
	default:
		suite.Errors++
		testCase.Error = &reporters.JUnitError{Message: headline, Type: string(check.Inconclusive), Description: scenario.Reason}
	}
	for _, m := range scenario.Measurements {
		testCase.SystemOut += fmt.Sprintf("%s: %s (%s)\n", m.Name, m.measured(), m.limit())
	}
	suite.Tests++
	suite.TestCases = append(suite.TestCases, testCase)
}

// minorVersion returns 1.37 for v1.37.2.
func minorVersion(version string) string {
	parts := strings.Split(strings.TrimPrefix(version, "v"), ".")
	return strings.Join(parts[:min(2, len(parts))], ".")
}
