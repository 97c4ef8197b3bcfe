package monitor

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/netdrill/netdrill/internal/monitor/health"
)

// Print writes a row for each node, what is wrong beyond any one node, and the verdict.
func Print(out io.Writer, status health.Status) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NODE\tSTATE\tFOR\tFOLLOWED IN\tDETAIL")
	counts := map[health.State]int{}
	for _, node := range status.Nodes {
		counts[node.State]++
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n",
			node.Name, node.State, rounded(node.Seconds, time.Second), rounded(node.LatencySeconds, time.Second/10), details(node))
	}
	if err := table.Flush(); err != nil {
		return err
	}

	lines := []string{""}
	for _, stall := range status.Stalls {
		lines = append(lines, fmt.Sprintf("Stalled at %s for %s: %s", stall.Part, rounded(stall.Seconds, time.Second), stall.Detail))
	}
	for _, watched := range status.Watched {
		if watched.Problem != "" {
			lines = append(lines, fmt.Sprintf("%s cannot be watched: %s", watched.Service, watched.Problem))
		}
	}
	var tally []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		tally = append(tally, fmt.Sprint(counts[state], " ", state))
	}
	age := fmt.Sprintf("The last round ended %.0fs ago.", status.AgeSeconds)
	if status.Rounds == 0 {
		age = "The first round has not ended."
	}
	lines = append(lines, fmt.Sprintf("%s: %s. %s", strings.ToUpper(string(status.Verdict)), cmp.Or(strings.Join(tally, ", "), "no node"), age))
	_, err := fmt.Fprintln(out, strings.Join(lines, "\n"))
	return err
}

func details(node health.NodeStatus) string {
	var all []string
	if node.Detail != "" {
		all = append(all, node.Detail)
	}
	for _, service := range slices.Sorted(maps.Keys(node.Unreachable)) {
		all = append(all, fmt.Sprintf("cannot connect to %s at %s", service, node.Unreachable[service]))
	}
	return cmp.Or(strings.Join(all, "; "), "-")
}

func rounded(seconds float64, unit time.Duration) string {
	if seconds == 0 {
		return "-"
	}
	return fmt.Sprintf("%gs", time.Duration(seconds*float64(time.Second)).Round(unit).Seconds())
}
