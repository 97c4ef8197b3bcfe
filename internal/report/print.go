package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/netdrill/netdrill/framework/check"
)

// Print writes what was observed, the table of verdicts and measurements, and why anything did not pass. The gravest
// reasons come last, as the end of a log is what gets read, and sometimes all that is kept.
func (r *Run) Print(out io.Writer) error {
	for _, table := range r.Tabulate() {
		if err := table.print(out); err != nil {
			return err
		}
	}
	if err := r.printMeasurements(out); err != nil {
		return err
	}
	r.printReasons(out)
	if warning := r.DriftWarning(); warning != "" {
		fmt.Fprintf(out, "\nINCONCLUSIVE: %s\n", warning)
	}
	_, err := fmt.Fprintf(out, "\n%s on %s at %s, in %.0fs: %s\n", strings.ToUpper(string(r.Outcome())), r.Profile, r.Kubernetes, r.Seconds, r.Result())
	return err
}

func (r *Run) printMeasurements(out io.Writer) error {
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
	return table.Flush()
}

func (r *Run) printReasons(out io.Writer) {
	if r.Boot.Error != "" {
		fmt.Fprintf(out, "\nThe cluster did not come up: %s\n", r.Boot.Error)
		return
	}
	for _, line := range r.Unplayed() {
		fmt.Fprintf(out, "\nINCONCLUSIVE: %s\n", line)
	}
	for _, verdict := range slices.Backward(gravestFirst) {
		for _, scenario := range r.Scenarios {
			if scenario.Verdict == verdict && verdict != check.Pass && !scenario.Unplayed() {
				fmt.Fprintf(out, "\n%s [%s] %s\n", strings.ToUpper(string(verdict)), scenario.ID, scenario.Reason)
			}
		}
	}
}
