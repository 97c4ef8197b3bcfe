package check

import "math"

const (
	// missOdds bounds the chance that a hold window misses a bad backend.
	missOdds = 1e-6
	// accusationOdds bounds the chance that luck alone keeps a good backend out of a run of probes. It is far
	// smaller, because every stream offers many such runs.
	accusationOdds = 1e-12
	// provisionalSamples is how many right probes in a row suggest, and no more, that a stream has converged.
	provisionalSamples = 2
)

// SamplesToHold returns how many right probes in a row show, but for odds of one in a million, that no bad backend
// hides beside the given number of good ones.
func SamplesToHold(goodBackends int) int { return samplesToFind(withBadOne(goodBackends), missOdds) }

// withBadOne returns how many backends share the probes if a bad one hides among them. A refusal counts as a good one.
func withBadOne(goodBackends int) int { return max(goodBackends, 1) + 1 }

// SamplesToReach returns how many probes reach each of some backends, but for odds of one in a million for each.
func SamplesToReach(backends int) int { return samplesToFind(backends, missOdds) }

// LossRuledOut returns the least rate of loss that some probes would have shown, but for odds of one in twenty.
func LossRuledOut(probes int) float64 { return 1 - math.Pow(0.05, 1/float64(probes)) }

// samplesToFind returns the fewest probes that all miss one backend among k with a probability below odds.
func samplesToFind(k int, odds float64) int {
	if k <= 1 {
		return 1
	}
	return int(math.Log(odds)/math.Log(chanceToMiss(k))) + 1
}

// chanceToMiss returns the probability that a probe misses one backend among k.
func chanceToMiss(k int) float64 { return 1 - 1/float64(k) }
