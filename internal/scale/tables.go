package scale

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// leastForPercentile is how many times it takes for a 99th percentile to be any other than the worst.
const leastForPercentile = 100

// tables records one size's row in each of the report's tables.
type tables struct {
	recorder *history.Recorder
	size     int
}

func (t tables) row() string { return fmt.Sprint(t.size, " Services") }

func (t tables) note(table, row, column, text string) {
	t.recorder.AddObservation(history.Observation{Table: table, Row: row, Column: column, Text: text})
}

func (t tables) plot(table, column, format string, value float64) {
	t.recorder.AddObservation(history.Observation{
		Table: table, Row: t.row(), Column: column, Text: fmt.Sprintf(format, value), Point: &history.Point{Size: t.size, Value: value},
	})
}

// percentile takes the nearest rank among times that are in order.
func percentile(times []time.Duration, percent float64) time.Duration {
	return times[int(math.Ceil(percent/100*float64(len(times))))-1]
}

func mean(times []time.Duration) time.Duration {
	var sum time.Duration
	for _, one := range times {
		sum += one
	}
	return sum / time.Duration(len(times))
}

func (t tables) latency(made changes, nodes []string, own time.Duration) {
	const whole, byNode = "Programming latency over all nodes, in seconds", "Programming latency by node, in seconds"
	all := made.latencies(nodes...)
	t.plot(whole, "Median", "%.2f", percentile(all, 50).Seconds())
	t.plot(whole, "Worst", "%.2f", slices.Max(all).Seconds())
	t.plot(whole, "Mean", "%.2f", mean(all).Seconds())
	if own > 0 {
		t.plot(whole, "Mean by kube-proxy's metric", "%.2f", own.Seconds())
	}
	for _, node := range nodes {
		times := made.latencies(node)
		row := t.row() + ", " + node
		t.note(byNode, row, "Changes", fmt.Sprint(len(times)))
		t.note(byNode, row, "Median", fmt.Sprintf("%.2f", percentile(times, 50).Seconds()))
		high := "too few changes"
		if len(times) >= leastForPercentile {
			high = fmt.Sprintf("%.2f", percentile(times, 99).Seconds())
		}
		t.note(byNode, row, "99th percentile", high)
		t.note(byNode, row, "Worst", fmt.Sprintf("%.2f", slices.Max(times).Seconds()))
	}
}

func (t tables) deadline(made changes, nodes []string, deadline history.Deadline, firstMissed int) {
	table := fmt.Sprintf("The programming deadline of %s", deadline.Limit)
	first := fmt.Sprintf("no size up to %d Services", t.size)
	if firstMissed > 0 {
		first = fmt.Sprint(firstMissed, " Services")
	}
	t.note(table, "First, at", "Missed", first) // each size says this anew
	t.note(table, t.row(), "Missed", fmt.Sprintf("by %d of %d changes", made.late(nodes, deadline), len(made)))
}

func (t tables) usage(nodes []string, before, after map[string]reading) {
	for _, node := range nodes {
		was, read := before[node]
		if is, readAgain := after[node]; read && readAgain && is.usage.Processor >= was.usage.Processor {
			t.plot("The proxy's processor time under churn, in percent of a core", node, "%.1f", 100*float64(is.usage.Processor-was.usage.Processor)/float64(is.at.Sub(was.at)))
			t.plot("The proxy's memory, in MiB", node, "%.0f", float64(is.usage.MemoryBytes)/(1<<20))
		}
	}
}

func (t tables) restart(took time.Duration) {
	t.plot("The time for a restarted proxy to catch up, in seconds", "From the old one's exit", "%.1f", took.Seconds())
}

func (t tables) opening(nodes []string, times map[string][]time.Duration) {
	for _, node := range nodes {
		if own := slices.Sorted(slices.Values(times[node])); len(own) > 0 {
			t.plot("The median time to open a connection, in microseconds", node, "%.0f", float64(percentile(own, 50).Microseconds()))
		}
	}
}
