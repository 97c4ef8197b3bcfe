package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/netdrill/netdrill/framework/check"
)

// Print writes what was observed, why anything did not pass, and then the table of verdicts and measurements.
func (r *Run) Print(out io.Writer) error {
	for _, table := range r.tables() {
		if err := table.print(out); err != nil {
			return err
		}
	}
	counts := map[check.Verdict]int{}
	for _, scenario := range r.Scenarios {
		counts[scenario.Verdict]++
		if scenario.Verdict != check.Pass && r.Boot.Error == "" {
			fmt.Fprintf(out, "\n%s [%s] %s\n", strings.ToUpper(string(scenario.Verdict)), scenario.ID, scenario.Reason)
		}
	}
	if r.Boot.Error != "" {
		fmt.Fprintf(out, "\nThe cluster did not come up: %s\n", r.Boot.Error)
	}

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nSCENARIO\tVERDICT\tMEASURED\tDEADLINE")
	for _, scenario := range r.Scenarios {
		fmt.Fprintf(table, "%s\t%s\t\t\n", scenario.ID, scenario.Verdict)
		for _, m := range scenario.Measurements {
			verdict := m.Verdict
			if verdict == check.Pass {
				verdict = ""
			}
			fmt.Fprintf(table, "  %s\t%s\t%s\t%s\n", m.Name, verdict, m.measured(), m.limit())
		}
	}
	fmt.Fprintf(table, "\n%s on %s at %s, in %.0fs: %d passed, %d failed, %d inconclusive, %d skipped, %d known-deviation\n",
		strings.ToUpper(string(r.Gate())), r.Profile, r.Kubernetes, r.Seconds,
		counts[check.Pass], counts[check.Fail], counts[check.Inconclusive], counts[check.Skipped], counts[check.KnownDeviation])
	return table.Flush()
}

func (m Measurement) measured() string {
	if m.Seconds == nil {
		return "not seen"
	}
	return fmt.Sprintf("%.2fs", *m.Seconds)
}

func (m Measurement) limit() string {
	if m.NotBeforeSeconds != nil {
		return fmt.Sprintf("at least %gs", *m.NotBeforeSeconds)
	}
	return fmt.Sprintf("%gs", *m.DeadlineSeconds)
}
