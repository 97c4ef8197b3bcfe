package compare

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// estimate is the mean time on each side, and how well their difference is known.
type estimate struct {
	base, candidate, deadline float64
	// ofBoth comes from the repeats of both sides, and so grows with a slowdown that shows in only some runs.
	// ofBase takes the candidate to be as noisy as the base.
	ofBoth, ofBase noise
}

// noise is the variance of a difference, and the degrees of freedom with which that is itself known.
// Without any, it is not known.
type noise struct{ variance, freedom float64 }

func (n noise) known() bool { return n.freedom > 0 }

// margin returns the difference that noise alone exceeds with the given odds, by Student's t.
func (n noise) margin(odds float64) float64 {
	if !n.known() {
		return math.Inf(1)
	}
	return distuv.StudentsT{Sigma: 1, Nu: n.freedom}.Quantile(1-odds) * math.Sqrt(n.variance)
}

// sum is the noise of a sum of independent terms, by the Welch-Satterthwaite equation.
func sum(terms ...noise) (total noise) {
	var uncertainty float64
	for _, term := range terms {
		total.variance += term.variance
		total.freedom += term.freedom
		uncertainty += term.variance * term.variance / term.freedom
	}
	if uncertainty > 0 {
		total.freedom = total.variance * total.variance / uncertainty
	}
	return total
}

func noiseOfMean(seconds []float64) noise {
	count := float64(len(seconds))
	return noise{stat.Variance(seconds, nil) / count, count - 1}
}

func (s series) noiseOfBase() noise {
	if len(s.base) < 2 {
		return noise{}
	}
	n := noiseOfMean(s.base)
	n.variance *= 1 + float64(len(s.base))/float64(len(s.candidate))
	return n
}

// noiseOfBoth is not known without repeats of the base: the candidate's say nothing of how the base would have varied.
func (s series) noiseOfBoth() noise {
	if len(s.base) < 2 || len(s.candidate) < 2 {
		return s.noiseOfBase()
	}
	return sum(noiseOfMean(s.base), noiseOfMean(s.candidate))
}

// typical returns the mean noise of those of a group whose noise is known.
func typical(group []series, noiseOf func(series) noise) noise {
	var terms []noise
	for _, s := range group {
		if n := noiseOf(s); n.known() {
			terms = append(terms, n)
		}
	}
	total := sum(terms...)
	total.variance /= float64(max(len(terms), 1))
	return total
}

// alone takes a measurement to be at least as noisy as is typical of its group, since a few runs often agree by luck.
func alone(s series, group []series) estimate {
	atLeastTypical := func(noiseOf func(series) noise) noise {
		own := noiseOf(s)
		if !own.known() {
			return own
		}
		n := typical(group, noiseOf)
		n.variance = max(n.variance, own.variance)
		return n
	}
	return estimate{
		base:      stat.Mean(s.base, nil),
		candidate: stat.Mean(s.candidate, nil),
		deadline:  s.deadline,
		ofBoth:    atLeastTypical(series.noiseOfBoth),
		ofBase:    atLeastTypical(series.noiseOfBase),
	}
}

// together estimates the mean over a group. Without repeats, its noise is how much the measurements' changes differ.
func together(group []series) estimate {
	count := float64(len(group))
	e := estimate{deadline: group[0].deadline, ofBoth: typical(group, series.noiseOfBoth), ofBase: typical(group, series.noiseOfBase)}
	var changes []float64
	for _, s := range group {
		before := stat.Mean(s.base, nil)
		after := stat.Mean(s.candidate, nil)
		e.base += before / count
		e.candidate += after / count
		changes = append(changes, after-before)
	}
	e.ofBoth.variance /= count
	e.ofBase.variance /= count
	if !e.ofBoth.known() && len(group) > 1 {
		e.ofBoth = noiseOfMean(changes)
	}
	return e
}
