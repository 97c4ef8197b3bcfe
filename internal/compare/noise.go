package compare

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// estimate is the mean time on each side, and how well their difference is known.
type estimate struct {
	base, candidate, deadline float64
	noise
}

// noise is the variance of a difference, and the degrees of freedom with which that is itself known.
type noise struct{ variance, freedom float64 }

// margin returns the difference that noise alone exceeds with the given odds, by Student's t.
func (n noise) margin(odds float64) float64 {
	if n.freedom < 1 {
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

func (s series) repeated() bool { return len(s.base) > 1 || len(s.candidate) > 1 }

// noise takes a side that was run once to be as noisy as the other.
func (s series) noise() noise {
	nBase, nCandidate := float64(len(s.base)), float64(len(s.candidate))
	if nBase > 1 && nCandidate > 1 {
		return sum(noise{stat.Variance(s.base, nil) / nBase, nBase - 1}, noise{stat.Variance(s.candidate, nil) / nCandidate, nCandidate - 1})
	}
	repeats := s.base
	if nCandidate > 1 {
		repeats = s.candidate
	}
	return noise{stat.Variance(repeats, nil) * (1/nBase + 1/nCandidate), nBase + nCandidate - 2}
}

// typical returns the mean noise of those of a group that were repeated, which is zero if none was.
func typical(group []series) noise {
	var terms []noise
	for _, s := range group {
		if s.repeated() {
			terms = append(terms, s.noise())
		}
	}
	total := sum(terms...)
	total.variance /= float64(max(len(terms), 1))
	return total
}

// alone takes a measurement to be at least as noisy as is typical of its group, since a few runs often agree by luck.
func alone(s series, group []series) estimate {
	e := estimate{stat.Mean(s.base, nil), stat.Mean(s.candidate, nil), s.deadline, typical(group)}
	e.variance = max(e.variance, s.noise().variance)
	return e
}

// together estimates the mean over a group. Without repeats, its noise is how much the measurements' changes differ.
func together(group []series) estimate {
	var before, after, changes []float64
	for _, s := range group {
		b, a := stat.Mean(s.base, nil), stat.Mean(s.candidate, nil)
		before, after, changes = append(before, b), append(after, a), append(changes, a-b)
	}
	e := estimate{stat.Mean(before, nil), stat.Mean(after, nil), group[0].deadline, typical(group)}
	if e.freedom == 0 && len(group) > 1 {
		e.noise = noise{stat.Variance(changes, nil), float64(len(group) - 1)}
	}
	e.variance /= float64(len(group))
	return e
}
