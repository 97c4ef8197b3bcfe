package timeline

import (
	"github.com/netdrill/netdrill/framework/history"
)

// addStretches lays out a stream that was watched through a change. Each kind of traffic has a row, with its outages marked.
func (l *layout) addStretches(lane *Lane, stream history.Stream) {
	label := string(stream.Kind)
	if stream.Target.Node != "" {
		label += " at " + stream.Target.Node
	}
	row := l.rowOf(lane, history.Answered, label, string(stream.Kind))
	for _, stretch := range stream.Stretches {
		from, until := l.axis.fraction(stretch.From), l.axis.fraction(stretch.Until)
		if stretch.Wrong == 0 {
			row.Probes.addSpan(from, until, stretch.Probes)
			continue
		}
		row.Probes.Count += stretch.Probes
		row.Misses.addSpan(from, until, stretch.Wrong)
		lane.Wrong += stretch.Wrong
	}
}

func hasStretches(stream history.Stream) bool { return len(stream.Stretches) > 0 }
