package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// DeadAfter is how long a held connection or flow must have failed before another is tried in its place.
const DeadAfter = 10 * time.Second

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
			if stretch.Wrong == 0 || !stretch.From.Before(claim.Until) {
				continue
			}
			last := i == len(stream.Stretches)-1
			if last && diedSilently(h, stream) {
				stretch = asCut(stretch)
			}
			outage := outageOf(h, claim, stream, stretch)
			// An ordinary pod's connections would have ended with the drain.
			if stream.Held && drainedFor(claim, stream).touch(onset(stream, i)) {
				outage.spare()
			}
			// A stream that was replaced may rightly end in an outage.
			outage.Unended = last && outage.Violation != ConnectionCut && claim.Until.Sub(stretch.Until) <= allowedSilence(stream)
			each = append(each, outage)
		}
	}
	slices.SortStableFunc(each, func(a, b Outage) int { return cmp.Or(a.From.Compare(b.From), cmp.Compare(a.Node, b.Node)) })
	return joinOutages(each)
}

// diedSilently reports whether a held stream was given up, and one that took its place worked at once. Its path was not out, then.
func diedSilently(h *history.History, stream history.Stream) bool {
	last := stream.Stretches[len(stream.Stretches)-1]
	if !stream.Held || last.Length() < DeadAfter || Violation(last.Violation) == ConnectionCut || Violation(last.Violation) == Stranger {
		return false
	}
	return slices.ContainsFunc(h.Streams, func(next history.Stream) bool {
		if !samePath(stream, next) || len(next.Stretches) == 0 {
			return false
		}
		first := next.Stretches[0]
		return first.Wrong == 0 && first.From.After(last.From) && first.From.Sub(last.Until) <= allowedSilence(stream)
	})
}

// onset returns the time in which a stretch's trouble began: between its first probe and the one before.
func onset(stream history.Stream, stretch int) history.Period {
	first := stream.Stretches[stretch].From
	if stretch == 0 {
		return history.Period{From: first, Until: first}
	}
	return history.Period{From: earliest(stream.Stretches[stretch-1].Until, first), Until: first}
}

func (o *Outage) spare() {
	o.Drained = true
	o.counted = nil
	o.proven = nil
}

func asCut(cut history.Stretch) history.Stretch {
	cut.Until = cut.From
	cut.Violation = string(ConnectionCut)
	cut.Text = "cut: from then on " + cut.Text
	cut.Definite = true
	return cut
}

func samePath(a, b history.Stream) bool {
	return a.Kind == b.Kind && a.Held == b.Held && a.Target == b.Target && a.Client.String() == b.Client.String()
}

func outageOf(h *history.History, claim history.Claim, stream history.Stream, stretch history.Stretch) Outage {
	outage := Outage{
		Node: stream.Target.Ingress(stream.Client), Kind: stream.Kind, Period: stretch.Period,
		Wrong: stretch.Wrong, Violation: Violation(stretch.Violation), Text: stretch.Text, Doubtful: inDoubt(h, stream, stretch),
	}
	if outage.Violation == ConnectionCut {
		return outage
	}
	outage.Until = earliest(outage.Until, claim.Until)
	outage.counted = drainedFor(claim, stream).gapsIn(outage.Period)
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
