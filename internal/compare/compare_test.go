package compare_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/compare"
	"github.com/netdrill/netdrill/internal/report"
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

// proxy is one that syncs at once half of the time, and otherwise waits out what is left of its period.
func proxy(random *rand.Rand, period float64) func(int) float64 {
	return func(int) float64 { return 0.1 + float64(random.IntN(2))*period*(0.5+random.Float64()/2) }
}

func alarms(g Gomega, trials int, sides func() (base, candidate []*report.Run)) (count int) {
	for range trials {
		comparison, err := compare.Runs(sides())
		g.Expect(err).NotTo(HaveOccurred())
		if comparison.Verdict != check.Pass {
			count++
		}
	}
	return count
}

func TestNoiseRaisesFewAlarms(t *testing.T) {
	g, same := NewWithT(t), proxy(rand.New(rand.NewPCG(1, 0)), 1)
	for _, size := range []struct{ base, candidate, measurements int }{{1, 1, 30}, {1, 3, 8}, {2, 2, 8}, {3, 3, 30}, {5, 5, 8}, {10, 10, 3}} {
		g.Expect(alarms(g, 500, func() (_, _ []*report.Run) {
			return runs(size.base, size.measurements, same), runs(size.candidate, size.measurements, same)
		})).To(BeNumerically("<=", 10), "of 500, with %+v", size)
	}
}

func TestASlowdownWithinTheDeadlineIsFound(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(2, 0))
	quick, slow := proxy(random, 1), proxy(random, 3)
	oneSlow := func(i int) float64 { return quick(i) + map[int]float64{7: 3}[i] }
	for name, candidate := range map[string]func(int) float64{"all a little": slow, "one a lot": oneSlow} {
		g.Expect(alarms(g, 100, func() (_, _ []*report.Run) { return runs(5, 30, quick), runs(5, 30, candidate) })).To(BeNumerically(">=", 98), name)
		g.Expect(alarms(g, 20, func() (_, _ []*report.Run) { return runs(5, 30, candidate), runs(5, 30, quick) })).To(BeNumerically("<=", 1), "faster: "+name)
	}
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
		made := runs(1, 1, func(int) float64 { return 1 })
		if s.ID = "area/other"; s.Verdict != "" {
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
		{report.Scenario{Verdict: check.Pass}, report.Scenario{Verdict: check.KnownDeviation, Intermittent: true}, check.Pass, "pass → known-deviation"},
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
	both := runs(2, 1, func(int) float64 { return 1 })
	both[1].Profile = "other"
	NewWithT(t).Expect(compare.Runs(both, both[:1])).To(HaveField("Verdict", check.Inconclusive))
}
