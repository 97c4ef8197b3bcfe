package compare_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/compare"
)

// runs has each of some measurements take what a function says.
func runs(repeats, measurements int, seconds func(measurement int) float64) (made []*report.Run) {
	for range repeats {
		run := &report.Run{Profile: "mine", Kubernetes: "v1.37.2"}
		for i := range measurements {
			run.Scenarios = append(run.Scenarios, report.Scenario{ID: fmt.Sprint("area/", i), Verdict: check.Pass, Measurements: []report.Measurement{
				{Name: "it follows", Verdict: check.Pass, Seconds: new(seconds(i)), DeadlineSeconds: new(5.0), Deadline: "programming"},
			}})
		}
		made = append(made, run)
	}
	return made
}

func TestSteadyRunsMustDifferByEnoughToMatter(t *testing.T) {
	g := NewWithT(t)
	steady := func(seconds float64) []*report.Run { return runs(3, 1, func(int) float64 { return seconds }) }
	g.Expect(compare.Runs(steady(1), steady(1.2))).To(HaveField("Verdict", check.Pass))
	g.Expect(compare.Runs(steady(1), steady(1.5))).To(HaveField("Verdict", check.Fail))
}

func TestChangedVerdicts(t *testing.T) {
	g := NewWithT(t)
	with := func(s report.Scenario) []*report.Run {
		made := runs(2, 1, func(int) float64 { return 1 })
		s.ID = "area/other"
		if s.Verdict != "" {
			made[0].Scenarios = append(made[0].Scenarios, s)
		}
		return made
	}
	for _, test := range []struct {
		before, after report.Scenario
		gate          check.Verdict
		says          string
	}{
		{report.Scenario{Verdict: check.Pass}, report.Scenario{Verdict: check.Fail}, check.Fail, "pass → FAIL"},
		{report.Scenario{Verdict: check.Fail}, report.Scenario{Verdict: check.Fail}, check.Fail, "FAIL, as in the base"},
		{report.Scenario{Verdict: check.Fail}, report.Scenario{Verdict: check.Pass}, check.Pass, "FAIL → pass"},
		{report.Scenario{Verdict: check.Pass}, report.Scenario{Verdict: check.KnownDeviation}, check.Fail, "pass → known-deviation"},
		{report.Scenario{Verdict: check.Pass}, report.Scenario{Verdict: check.KnownDeviation, Intermittent: true}, check.Inconclusive, "whether it is new"},
		{report.Scenario{Verdict: check.Inconclusive}, report.Scenario{Verdict: check.Pass}, check.Inconclusive, "nothing to compare it with"},
		{report.Scenario{Verdict: check.Skipped}, report.Scenario{Verdict: check.Pass}, check.Pass, "skipped → pass"},
		{report.Scenario{Verdict: check.Pass}, report.Scenario{Verdict: check.Skipped}, check.Inconclusive, "pass → skipped"},
		{report.Scenario{Verdict: check.Pass}, report.Scenario{}, check.Inconclusive, "pass → absent"},
		{report.Scenario{}, report.Scenario{Verdict: check.Inconclusive}, check.Inconclusive, "absent → INCONCLUSIVE"},
	} {
		comparison, err := compare.Runs(with(test.before), with(test.after))
		g.Expect(comparison, err).To(HaveField("Verdict", test.gate), test.says)
		g.Expect(comparison.Summary().Remarks).To(ContainElement(ContainSubstring(test.says)))
	}
}

func TestAProfileThatTheCandidateLacksDoesNotPass(t *testing.T) {
	both := runs(3, 1, func(int) float64 { return 1 })
	both[2].Profile = "other"
	NewWithT(t).Expect(compare.Runs(both, both[:2])).To(HaveField("Verdict", check.Inconclusive))
}

// taking returns a run for each list of times.
func taking(times ...[]float64) (made []*report.Run) {
	for _, seconds := range times {
		made = append(made, runs(1, len(seconds), func(i int) float64 { return seconds[i] })...)
	}
	return made
}

func TestASlowdownCannotHideInItsOwnNoise(t *testing.T) {
	quick := []float64{0.28, 0.28}
	slow := []float64{4.9, 4.9}
	steady := taking(quick, []float64{0.3, 0.25}, []float64{0.26, 0.31})
	for name, test := range map[string]struct {
		base, candidate []*report.Run
		gate            check.Verdict
	}{
		"two of three, once":    {taking([]float64{0.28, 0.28, 0.3}), taking([]float64{4.9, 4.9, 0.3}), check.Fail},
		"both, once":            {taking(quick), taking([]float64{4.9, 4.5}), check.Fail},
		"the only one, once":    {taking(quick[:1]), taking(slow[:1]), check.Fail},
		"in two runs of three":  {steady, taking(slow, quick, slow), check.Fail},
		"in one run of three":   {steady, taking(quick, quick, slow), check.Fail},
		"a little in one run":   {steady, taking(quick, quick, []float64{3.5, 0.28}), check.Inconclusive},
		"no change":             {steady, taking(quick, quick, quick), check.Pass},
		"one run on each side":  {taking(quick), taking(quick), check.Inconclusive},
		"one run of the base":   {taking(quick), steady, check.Inconclusive},
		"a base that is uneven": {taking([]float64{0.2}, []float64{2}), taking([]float64{2}, []float64{4}), check.Inconclusive},
	} {
		NewWithT(t).Expect(compare.Runs(test.base, test.candidate)).To(HaveField("Verdict", test.gate), name)
	}
}

func TestTimesThatCannotBeComparedDoNotPass(t *testing.T) {
	g := NewWithT(t)
	edited := func(edit func(scenarios []report.Scenario)) []*report.Run {
		made := runs(3, 2, func(int) float64 { return 1 })
		for _, run := range made {
			edit(run.Scenarios)
		}
		return made
	}
	same := edited(func([]report.Scenario) {})
	renamed := edited(func(s []report.Scenario) { s[1].Measurements[0].Name = "it is reached" })
	untimed := edited(func(s []report.Scenario) { s[0].Measurements = nil; s[1].Measurements = nil })
	twice := edited(func(s []report.Scenario) { s[0].Measurements = append(s[0].Measurements, s[1].Measurements...) })[:1]
	twice[0].Scenarios = twice[0].Scenarios[:1]
	unbooted := append(edited(func([]report.Scenario) {}), &report.Run{Profile: "mine", Kubernetes: "v1.37.2", Boot: report.Boot{Error: "no room"}})
	for says, sides := range map[string][2][]*report.Run{
		"area/1: the candidate has no time for what the base measured: it follows": {same, renamed},
		"no time was measured on both sides":                                       {untimed, same},
		"too few samples":                                                          {twice, twice},
		"did not come up: no room":                                                 {unbooted, same},
	} {
		comparison, err := compare.Runs(sides[0], sides[1])
		g.Expect(comparison, err).To(HaveField("Verdict", check.Inconclusive), says)
		g.Expect(comparison.Summary().Remarks).To(ContainElement(ContainSubstring(says)))
	}
}

func TestAnIntermittentDeviationIsWeighedByHowOftenItShows(t *testing.T) {
	showing := func(times, of int) []*report.Run {
		made := runs(of, 1, func(int) float64 { return 1 })
		for _, run := range made[:times] {
			run.Scenarios[0].Verdict = check.KnownDeviation
			run.Scenarios[0].Intermittent = true
		}
		return made
	}
	for _, test := range []struct {
		before, after, of int
		gate              check.Verdict
	}{
		{0, 1, 5, check.Inconclusive},
		{0, 4, 5, check.Inconclusive}, // by luck once in 42 times
		{0, 5, 5, check.Fail},         // once in 252
		{1, 3, 5, check.Pass},
		{5, 5, 5, check.Pass},
		{3, 0, 5, check.Pass},
		{1, 10, 10, check.Fail},
	} {
		NewWithT(t).Expect(compare.Runs(showing(test.before, test.of), showing(test.after, test.of))).To(HaveField("Verdict", test.gate), "%+v", test)
	}
}

func TestTheSummarySaysHowMuchWasCompared(t *testing.T) {
	g := NewWithT(t)
	second := func(int) float64 { return 1 }
	comparison, err := compare.Runs(runs(3, 2, second), runs(3, 5, second))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(comparison.Summary().Conclusion).To(HavePrefix("PASS: scenarios compared: 2 of 5; times compared: 2;"))
}

func TestARunIsNotComparedWithItself(t *testing.T) {
	g := NewWithT(t)
	base := report.Folder(t.TempDir())
	for i, run := range runs(2, 1, func(int) float64 { return 1 }) {
		g.Expect(run.Save(base.Repeat(i + 1))).To(Succeed())
	}
	g.Expect(compare.Folders(string(base), string(base.Repeat(2)))).Error().To(MatchError(ContainSubstring("is on both sides")))
}
