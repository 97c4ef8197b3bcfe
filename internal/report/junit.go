package report

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/base/atomicfile"
)

// These cases appear only when they fail, so that in a run that got going each case is a scenario.
const (
	startCase   = "[run/start] the run starts"
	driftCase   = "[cluster/settings] the cluster is set as its profile booted it"
	bootCase    = "[cluster/boot] the cluster boots and proves itself ready"
	resultsCase = "[results/complete] every result is there, and can be read"
)

// Ginkgo's own types have no properties for a case. Go's encoder replaces whatever XML cannot hold.
type (
	junitSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		junitTotals
		Suites []junitSuite `xml:"testsuite"`
	}
	junitTotals struct {
		Tests    int     `xml:"tests,attr"`
		Failures int     `xml:"failures,attr"`
		Errors   int     `xml:"errors,attr"`
		Skipped  int     `xml:"skipped,attr"`
		Time     float64 `xml:"time,attr"`
	}
	junitSuite struct {
		Name    string `xml:"name,attr"`
		Package string `xml:"package,attr"`
		junitTotals
		Timestamp  string           `xml:"timestamp,attr,omitempty"`
		Properties *junitProperties `xml:"properties"`
		Cases      []junitCase      `xml:"testcase"`
	}
	junitCase struct {
		Name       string           `xml:"name,attr"`
		Class      string           `xml:"classname,attr"`
		Status     check.Verdict    `xml:"status,attr"`
		Time       float64          `xml:"time,attr"`
		Properties *junitProperties `xml:"properties"`
		Failure    *junitMessage    `xml:"failure"`
		Error      *junitMessage    `xml:"error"`
		Skipped    *junitMessage    `xml:"skipped"`
		Output     string           `xml:"system-out,omitempty"`
	}
	junitProperties struct {
		All []Property `xml:"property"`
	}
	junitMessage struct {
		Message string        `xml:"message,attr"`
		Type    check.Verdict `xml:"type,attr,omitempty"`
		Text    string        `xml:",chardata"`
	}
)

// Property is one fact about a run or a scenario.
type Property struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// Properties returns what was run, what that covered, and in which environment.
func (r *Run) Properties() []Property {
	properties := []Property{{"profile", r.Profile}, {"kubernetes", r.Kubernetes}, {"images", r.Images}, {"seed", fmt.Sprint(r.Seed)}}
	properties = append(properties, r.Covered().properties()...)
	for _, name := range slices.Sorted(maps.Keys(r.Environment)) {
		properties = append(properties, Property{name, r.Environment[name]})
	}
	return properties
}

// SaveJUnit writes junit.xml into a folder, with a suite for each run.
func (s Set) SaveJUnit(f Folder) error {
	var all junitSuites
	for _, run := range s.Runs {
		all.add(run.junit(s.Notes))
	}
	if len(s.Problems) > 0 {
		missing := junitSuite{Name: "netdrill results", Package: "netdrill"}
		missing.add(resultsCase, Scenario{Verdict: check.Inconclusive, Reason: strings.Join(s.Problems, "\n")})
		all.add(missing)
	}
	encoded, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(f.File(JUnitFile), slices.Concat([]byte(xml.Header), encoded, []byte("\n")))
}

func (all *junitSuites) add(suite junitSuite) {
	all.Suites = append(all.Suites, suite)
	all.Tests += suite.Tests
	all.Failures += suite.Failures
	all.Errors += suite.Errors
	all.Skipped += suite.Skipped
	all.Time += suite.Time
}

func (r *Run) junit(notes []string) junitSuite {
	suite := junitSuite{
		Name: fmt.Sprintf("netdrill %s %s", r.Profile, minorVersion(r.Kubernetes)), Package: "netdrill",
		junitTotals: junitTotals{Time: r.Seconds}, Timestamp: r.Began.UTC().Format("2006-01-02T15:04:05"),
		Properties: &junitProperties{r.Properties()},
	}
	if len(notes) > 0 {
		suite.Properties.All = append(suite.Properties.All, Property{"note", strings.Join(notes, " ")})
	}
	if len(r.ShardProblems) > 0 {
		suite.add(resultsCase, Scenario{Verdict: check.Inconclusive, Reason: strings.Join(r.ShardProblems, "\n")})
	}
	if r.StartError != "" {
		suite.add(startCase, Scenario{Verdict: check.Inconclusive, Reason: r.StartError})
	}
	if warning := r.DriftWarning(); warning != "" {
		suite.add(driftCase, Scenario{Verdict: check.Inconclusive, Reason: warning})
	}
	if r.Boot.Error != "" {
		suite.add(bootCase, Scenario{Verdict: check.Fail, Reason: r.Boot.Error, Seconds: r.Boot.Seconds})
	}
	for _, scenario := range r.Scenarios {
		suite.add(fmt.Sprintf("[%s] %s", scenario.ID, scenario.Summary), scenario)
	}
	if suite.Failures+suite.Errors == 0 && r.Gate() != check.Pass {
		suite.add(resultsCase, Scenario{Verdict: check.Inconclusive, Reason: nothingPlayed})
	}
	return suite
}

func (suite *junitSuite) add(name string, scenario Scenario) {
	added := junitCase{
		Name: name, Class: suite.Name, Status: scenario.Verdict, Time: scenario.Seconds, Properties: &junitProperties{scenario.properties()},
	}
	switch scenario.Verdict {
	case check.Pass:
	case check.Fail:
		suite.Failures++
		added.Failure = &junitMessage{scenario.Headline(), check.Fail, scenario.Reason}
	case check.Skipped, check.KnownDeviation:
		suite.Skipped++
		added.Skipped = &junitMessage{Message: scenario.Reason}
	default:
		suite.Errors++
		added.Error = &junitMessage{scenario.Headline(), check.Inconclusive, scenario.Reason}
	}
	for _, m := range scenario.Measurements { // for the viewers that show no properties
		added.Output += fmt.Sprintf("%s: %s (%s)\n", m.Name, m.Took(), m.Limit())
	}
	suite.Tests++
	suite.Cases = append(suite.Cases, added)
}

func (s Scenario) properties() []Property {
	properties := []Property{{"verdict", string(s.Verdict)}}
	if via := s.FailedVia(); s.Verdict == check.Fail && len(via) > 0 {
		properties = append(properties, Property{"failedThrough", strings.Join(via, ", ")})
	}
	for _, m := range s.Measurements {
		if !m.Timed() {
			properties = append(properties, Property{m.Name + ": verdict", string(m.Verdict)})
			continue
		}
		add := func(field string, seconds *float64) {
			if seconds != nil {
				properties = append(properties, Property{m.Name + ": " + field, strconv.FormatFloat(*seconds, 'f', -1, 64)})
			}
		}
		add("seconds", m.Seconds)
		add("deadlineSeconds", m.DeadlineSeconds)
		add("notBeforeSeconds", m.NotBeforeSeconds)
	}
	return properties
}
