package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
)

// Lane is all of one client's probes, with a row for each way in which they ended.
type Lane struct {
	Client string
	Rows   []*Row
	// Deadlines are those that applied to it, and Converged is when it met each.
	Deadlines, Converged []Position
	Wrong                int
}

// Row is the probes that one backend answered, or that ended in one other way.
type Row struct {
	Label string
	// Backend numbers the scenario's different answers from 1. It is 0 for probes that got none.
	Backend int
	Outcome history.Outcome
	// Probes are all of them, and Misses those that were wrong after a deadline.
	Probes, Misses Strip
}

// ending is what tells rows apart.
type ending struct {
	outcome history.Outcome
	label   string
}

// layout sorts probes into lanes.
type layout struct {
	axis  axis
	h     *history.History
	lanes []*Lane
	// ofStream is each stream's lane.
	ofStream []*Lane
	rows     map[*Lane]map[ending]*Row
	answers  map[string]int
	pods     map[podName]string
	// podsByName counts the pods that have had each name, and firstPort is where each pod first answered each stream.
	podsByName map[string]int
	firstPort  map[podOfStream]uint16
}

type podName struct{ name, uid string }

type podOfStream struct {
	stream int
	uid    string
}

func lanes(h *history.History, result check.Result, a axis) []Lane {
	l := &layout{
		axis: a, h: h, rows: map[*Lane]map[ending]*Row{},
		answers: map[string]int{}, pods: map[podName]string{}, podsByName: map[string]int{}, firstPort: map[podOfStream]uint16{},
	}
	for index, stream := range h.Streams {
		l.ofStream = append(l.ofStream, l.lane(stream.Client.String()))
		if hasStretches(stream) {
			l.addStretches(l.ofStream[index], stream)
			continue
		}
		for _, sample := range stream.Samples {
			l.row(index, sample).Probes.add(a.fraction(sample.Start))
		}
	}
	for _, finding := range result.Findings {
		if finding.Claim.Kind.OfEveryProbe() {
			l.markMisses(finding)
		}
		if finding.Claim.Kind == history.Settles && finding.Claim.Deadline.Limit > 0 {
			l.markConvergence(finding)
		}
	}

	laid := make([]Lane, len(l.lanes))
	for i, lane := range l.lanes {
		slices.SortFunc(lane.Rows, func(a, b *Row) int {
			return cmp.Or(cmp.Compare(min(b.Backend, 1), min(a.Backend, 1)), cmp.Compare(a.Backend, b.Backend), cmp.Compare(a.Label, b.Label))
		})
		laid[i] = *lane
	}
	slices.SortStableFunc(laid, func(a, b Lane) int { return cmp.Compare(min(b.Wrong, 1), min(a.Wrong, 1)) })
	return laid
}

func (l *layout) lane(client string) *Lane {
	if i := slices.IndexFunc(l.lanes, func(lane *Lane) bool { return lane.Client == client }); i >= 0 {
		return l.lanes[i]
	}
	lane := &Lane{Client: client}
	l.lanes = append(l.lanes, lane)
	l.rows[lane] = map[ending]*Row{}
	return lane
}

func (l *layout) row(stream int, sample history.Sample) *Row {
	var answer string
	label, answered := l.label(stream, sample)
	if answered {
		answer = label
	}
	return l.rowOf(l.ofStream[stream], sample.Outcome, label, answer)
}

// rowOf returns a lane's row, which it may add. Rows with the same answer share a colour.
func (l *layout) rowOf(lane *Lane, outcome history.Outcome, label, answer string) *Row {
	row := l.rows[lane][ending{outcome, label}]
	if row == nil {
		if answer != "" && l.answers[answer] == 0 {
			l.answers[answer] = len(l.answers) + 1
		}
		row = &Row{Label: label, Backend: l.answers[answer], Outcome: outcome}
		lane.Rows = append(lane.Rows, row)
		l.rows[lane][ending{outcome, label}] = row
	}
	return row
}

func (l *layout) label(stream int, sample history.Sample) (label string, answered bool) {
	switch sample.Outcome {
	case history.Answered:
		return l.backend(stream, sample.Backend), true
	case history.Resolved:
		return strings.Join(sample.Records, ", "), true
	case history.Healthy:
		return "status 200", true
	case history.ErrorStatus:
		return fmt.Sprint("status ", sample.Status), false
	default:
		return string(sample.Outcome), false
	}
}

// backend names a pod, so that it differs from an earlier one of its name, and from itself on an earlier port.
func (l *layout) backend(stream int, who history.Identity) string {
	label, known := l.pods[podName{who.Pod, who.UID}]
	if !known {
		label = who.String()
		l.podsByName[who.Pod]++
		if l.podsByName[who.Pod] > 1 {
			label += fmt.Sprint(" #", l.podsByName[who.Pod])
		}
		l.pods[podName{who.Pod, who.UID}] = label
	}
	if first, known := l.firstPort[podOfStream{stream, who.UID}]; !known {
		l.firstPort[podOfStream{stream, who.UID}] = who.Port
	} else if first != who.Port {
		label += fmt.Sprint(", port ", who.Port)
	}
	return label
}

func (l *layout) markMisses(finding check.Finding) {
	if finding.Verdict == check.Pass {
		return
	}
	for stream, sample := range check.Misses(l.h, finding.Claim) {
		l.row(stream, sample).Misses.add(l.axis.fraction(sample.Start))
		l.ofStream[stream].Wrong++
	}
}

// markConvergence takes a client to have converged when the last of its streams has.
func (l *layout) markConvergence(finding check.Finding) {
	claim := finding.Claim
	took := map[*Lane]time.Duration{}
	never := map[*Lane]bool{}
	for i, stream := range claim.Streams {
		lane := l.ofStream[stream]
		detail := finding.Details[i]
		took[lane] = max(took[lane], detail.Took)
		never[lane] = never[lane] || !detail.Measured
	}
	for lane, slowest := range took {
		if deadline := l.axis.within(claim.Cause.At.Add(claim.Deadline.Limit)); deadline != nil {
			lane.Deadlines = append(lane.Deadlines, *deadline)
		}
		if !never[lane] {
			lane.Converged = append(lane.Converged, l.axis.position(claim.Cause.At.Add(slowest)))
		}
	}
}
