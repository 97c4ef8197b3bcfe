package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// Outage is a time in which one kind of traffic through one node was wrong, or one connection that was cut.
type Outage struct {
	Node string
	Kind history.Traffic
	history.Period

	// Wrong counts its wrong probes. Violation and Text are of the first, or of one that a stranger answered.
	Wrong     int
	Violation Violation
	Text      string
	// Unended means that no right probe followed.
	Unended bool
	// Drained means that it does not count, as the node was drained. Doubtful means that load may explain all of it.
	Drained, Doubtful bool

	// counted is the part in which the node was not drained, and proven the part of that which is not in doubt.
	counted, proven periods
}

// Outages returns those of a claim's streams, in order.
func Outages(h *history.History, claim history.Claim) []Outage {
	var each []Outage
	for _, index := range claim.Streams {
		stream := h.Streams[index]
		for i, stretch := range stream.Stretches {
			if stretch.Wrong > 0 && stretch.From.Before(claim.Until) {
				outage := outageOf(h, claim, stream, stretch)
				// A stream that was replaced may rightly end in an outage.
				outage.Unended = i == len(stream.Stretches)-1 && outage.Violation != ConnectionCut && claim.Until.Sub(stretch.Until) <= allowedSilence(stream)
				each = append(each, outage)
			}
		}
	}
	slices.SortStableFunc(each, func(a, b Outage) int { return cmp.Or(a.From.Compare(b.From), cmp.Compare(a.Node, b.Node)) })
	return joinOutages(each)
}

func outageOf(h *history.History, claim history.Claim, stream history.Stream, stretch history.Stretch) Outage {
	outage := Outage{
		Node: stream.Target.Ingress(stream.Client), Kind: stream.Kind, Period: stretch.Period,
		Wrong: stretch.Wrong, Violation: Violation(stretch.Violation), Text: stretch.Text, Doubtful: inDoubt(h, stream, stretch),
	}
	drained := drainedFor(claim, stream)
	if outage.Violation == ConnectionCut {
		outage.Drained = drained.touch(stretch.Period)
		return outage
	}
	outage.Until = earliest(outage.Until, claim.Until)
	outage.counted = drained.gapsIn(outage.Period)
	outage.Drained = len(outage.counted) == 0
	if !outage.Doubtful {
		outage.proven = outage.counted
	}
	return outage
}

// drainedFor returns when the client's node was drained, or the one whose port it asks.
func drainedFor(claim history.Claim, stream history.Stream) periods {
	return drainsOf(claim, stream.Client.Node, stream.Target.Node)
}

func drainsOf(claim history.Claim, nodes ...string) (times periods) {
	for _, drained := range claim.Drained {
		if slices.Contains(nodes, drained.Node) {
			times = append(times, drained.Period)
		}
	}
	return times
}

// inDoubt reports whether the client's stalls or the machine's load could have made all of an outage.
func inDoubt(h *history.History, stream history.Stream, stretch history.Stretch) bool {
	load := overload{periods: h.Saturated}
	switch {
	case stretch.Definite:
		return false
	case !stretch.Behind.IsZero():
		return load.between(stretch.Behind, stretch.Until) >= stretch.Length()
	default:
		return stretch.Stalled && stretch.Length() <= 2*stream.Timeout || load.explains(Unanswered, stretch.From, stretch.Until.Add(stream.Timeout), 0)
	}
}

// joinOutages makes one of those that overlap, and have the same node and kind.
func joinOutages(inOrder []Outage) (joined []Outage) {
	type place struct {
		node string
		kind history.Traffic
	}
	last := map[place]int{}
	for _, next := range inOrder {
		i, known := last[place{next.Node, next.Kind}]
		switch {
		case next.Violation == ConnectionCut:
		case known && !next.From.After(joined[i].Until):
			joined[i].extend(next)
			continue
		default:
			last[place{next.Node, next.Kind}] = len(joined)
		}
		joined = append(joined, next)
	}
	return joined
}

func (o *Outage) extend(other Outage) {
	o.Until = latest(o.Until, other.Until)
	o.Wrong += other.Wrong
	o.Unended = o.Unended || other.Unended
	o.Drained = o.Drained && other.Drained
	o.Doubtful = o.Doubtful && other.Doubtful
	o.counted = slices.Concat(o.counted, other.counted)
	o.proven = slices.Concat(o.proven, other.proven)
	if other.Violation == Stranger {
		o.Violation = other.Violation
		o.Text = other.Text
	}
}

// wallClock gives a time as logs have it.
func wallClock(at time.Time) string { return at.UTC().Format("15:04:05.000 UTC") }
