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
	for _, table := range r.Tabulate() {
		if err := table.print(out); err != nil {
			return err
		}
	}
	for _, scenario := range r.Scenarios {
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
		fmt.Fprintf(table, "%s\t%s%s\t\t\n", scenario.ID, scenario.Verdict, scenario.Frequency())
		for _, m := range scenario.Measurements {
			verdict := m.Verdict
			if verdict == check.Pass {
				verdict = ""
			}
			fmt.Fprintf(table, "  %s\t%s\t%s\t%s\n", m.Name, verdict, m.Took(), m.Limit())
		}
	}
	fmt.Fprintf(table, "\n%s on %s at %s, in %.0fs: %s\n", strings.ToUpper(string(r.Gate())), r.Profile, r.Kubernetes, r.Seconds, r.Counts())
	return table.Flush()
}
