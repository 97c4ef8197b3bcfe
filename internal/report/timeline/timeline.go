// Package timeline lays a judged history out along one axis of time. What it keeps does not grow with the number of
// probes, so a report can hold one for every scenario.
package timeline

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
)

// Timeline is one scenario, ready to be drawn.
type Timeline struct {
	Ticks  []Tick
	Faults []Span
	Claims []Claim
	// Steps are what the scenario did, and Changes what it saw in the API.
	Steps, Changes []Event
	Lanes          []Lane
	Paths          Paths
}

// Position is a place on the axis, in percent.
type Position float64

// Span is a stretch of the axis.
type Span struct {
	From, Width Position
}

// Tick labels the axis.
type Tick struct {
	At    Position
	Label string
}

// Claim is a claim that runs from a cause.
type Claim struct {
	Name    string
	Verdict check.Verdict
	Outcome string
	// Allowed runs from the cause to the deadline, and Taken until the claim was so. Either may end with the axis.
	Allowed, Taken Span
	// Deadline and Converged are nil if there was none, or it lies beyond the axis.
	Deadline, Converged *Position
}

// New lays out a history, which result judges.
func New(h *history.History, result check.Result) *Timeline {
	a := newAxis(h)
	t := &Timeline{Ticks: a.ticks(), Faults: faults(h, a), Lanes: lanes(h, result, a)}
	t.Steps, t.Changes = events(h, a)
	if slices.ContainsFunc(h.Streams, hasStretches) { // its claims are about nodes, and have no moment by which to be met
		return t
	}
	t.Paths = paths(h, result)
	for _, finding := range result.Findings {
		if claim := finding.Claim; !claim.Cause.At.IsZero() && (claim.Kind != history.Baseline || finding.Verdict != check.Pass) {
			t.Claims = append(t.Claims, a.claim(finding))
		}
	}
	return t
}

func (a axis) claim(finding check.Finding) Claim {
	cause := finding.Claim.Cause.At
	limit := finding.Claim.Deadline.Limit
	c := Claim{Name: finding.Claim.Name, Verdict: finding.Verdict, Allowed: a.span(cause, cause.Add(limit))}
	if limit > 0 {
		c.Deadline = a.within(cause.Add(limit))
	}
	if finding.Measured && limit > 0 {
		c.Taken = a.span(cause, cause.Add(finding.Took))
		c.Converged = a.within(cause.Add(finding.Took))
		c.Outcome = fmt.Sprintf("%s of %s", seconds(finding.Took), limit)
		if finding.Claim.Kind == history.HappensAfter {
			c.Outcome = fmt.Sprintf("%s, at least %s", seconds(finding.Took), limit)
		}
	} else if finding.Verdict == check.Fail {
		c.Taken = a.span(cause, a.began.Add(a.length))
		c.Outcome = "missed"
	}
	return c
}

// axis runs from a scenario's start until its probing stopped.
type axis struct {
	began  time.Time
	length time.Duration
}

func newAxis(h *history.History) axis { return axis{h.Began, max(h.Ended.Sub(h.Began), time.Second)} }

func (a axis) fraction(at time.Time) float64 { return float64(at.Sub(a.began)) / float64(a.length) }

func (a axis) position(at time.Time) Position { return percent(min(max(a.fraction(at), 0), 1)) }

func (a axis) within(at time.Time) *Position {
	if f := a.fraction(at); f < 0 || f > 1 {
		return nil
	}
	return new(a.position(at))
}

func (a axis) span(from, to time.Time) Span {
	return Span{a.position(from), percent(float64(max(a.position(to)-a.position(from), 0)) / 100)}
}

func (a axis) ticks() (ticks []Tick) {
	const mostTicks = 7
	step := time.Second
	for i := 0; a.length/step >= mostTicks; i++ {
		step = time.Duration(float64(step) * []float64{2, 2.5, 2}[i%3]) // 1, 2, 5, 10, 20 and so on
	}
	for at := time.Duration(0); at >= 0 && at <= a.length; at += step {
		ticks = append(ticks, Tick{a.position(a.began.Add(at)), fmt.Sprintf("%.0fs", at.Seconds())})
	}
	return ticks
}

func percent(fraction float64) Position { return Position(math.Round(fraction*1e4) / 100) }

func seconds(d time.Duration) string { return fmt.Sprintf("%.1fs", d.Seconds()) }
