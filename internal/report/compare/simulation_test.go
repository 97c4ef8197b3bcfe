package compare_test

import (
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report/compare"
)

const trials = 500

// proxy is one that syncs at once half of the time, and otherwise waits out what is left of its period.
func proxy(random *rand.Rand, period float64) func(int) float64 {
	return func(int) float64 { return 0.1 + float64(random.IntN(2))*period*(0.5+random.Float64()/2) }
}

// size is how many repeats each side has, and how many measurements each repeat.
type size struct{ base, candidate, measurements int }

// simulate counts the verdicts of many comparisons.
func simulate(t *testing.T, name string, s size, base, candidate func(int) float64) map[check.Verdict]int {
	t.Helper()
	verdicts := map[check.Verdict]int{}
	for range trials {
		comparison, err := compare.Runs(runs(s.base, s.measurements, base), runs(s.candidate, s.measurements, candidate))
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		verdicts[comparison.Verdict]++
	}
	t.Logf("%s, %+v: %v", name, s, verdicts)
	return verdicts
}

func TestNoiseRaisesFewAlarms(t *testing.T) {
	g := NewWithT(t)
	same := proxy(rand.New(rand.NewPCG(1, 0)), 1)
	for _, s := range []size{{1, 1, 15}, {1, 3, 8}, {2, 2, 8}, {3, 1, 8}, {3, 3, 1}, {3, 3, 2}, {3, 3, 15}, {5, 5, 1}, {5, 5, 15}, {10, 10, 3}} {
		verdicts := simulate(t, "the same", s, same, same)
		g.Expect(verdicts[check.Fail]).To(BeNumerically("<=", 0.02*trials), "%+v", s)
		if s.base == 1 {
			g.Expect(verdicts[check.Pass]).To(BeZero(), "%+v", s)
		} else if s.base >= 3 && s.candidate >= 3 {
			g.Expect(verdicts[check.Pass]).To(BeNumerically(">=", 0.98*trials), "%+v", s)
		}
	}
}

func TestASlowdownWithinTheDeadlineIsFound(t *testing.T) {
	g := NewWithT(t)
	random := rand.New(rand.NewPCG(2, 0))
	quick := proxy(random, 1)
	oneSlow := func(i int) float64 { return quick(i) + map[int]float64{7: 3}[i] }
	oneErratic := func(i int) float64 {
		if i == 7 && random.IntN(3) > 0 {
			return 4.9
		}
		return quick(i)
	}
	for _, test := range []struct {
		name      string
		candidate func(int) float64
		repeats   int
		least     float64
	}{
		{"all wait three times as long", proxy(random, 3), 3, 0.9},
		{"all wait three times as long", proxy(random, 3), 5, 0.98},
		{"one takes 3s more", oneSlow, 3, 0.98},
		{"one takes 3s more", oneSlow, 5, 0.98},
		{"one mostly takes 4.9s", oneErratic, 3, 0.8},
		{"one mostly takes 4.9s", oneErratic, 5, 0.95},
	} {
		s := size{test.repeats, test.repeats, 15}
		g.Expect(simulate(t, test.name, s, quick, test.candidate)[check.Fail]).To(BeNumerically(">=", test.least*trials), test.name)
	}
	g.Expect(simulate(t, "faster", size{5, 5, 15}, oneSlow, quick)[check.Fail]).To(BeNumerically("<=", 0.02*trials))
}
