package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/tools/bench/scenarios"
)

func rates(run *report.Run) report.Summary {
	table := run.Tabulate()[0]
	summary := report.Summary{
		Rows: [][]string{append([]string{"Probes"}, table.Columns...)}, Legend: table.Title + ". The usual rate is the first.",
	}
	for _, row := range table.Rows {
		summary.Rows = append(summary.Rows, append([]string{row.Name}, row.Cells...))
	}
	summary.Conclusion = "A rate is sustained if 99% of its probes are made and answered."
	return summary
}

func accuracy(outages report.Scenario) report.Summary {
	summary := report.Summary{
		Rows:   [][]string{{"Outage", "Measured", "Least error", "Most error"}},
		Legend: "The errors are over the streams, and the measured time is the slowest one's.",
	}
	worst := 0.0
	for i, length := range scenarios.Outages() {
		m := outages.Measurements[i]
		var errors []float64
		for _, client := range m.Clients {
			errors = append(errors, 1000*(*client.Seconds-length.Seconds()))
		}
		least := slices.Min(errors)
		most := slices.Max(errors)
		summary.Rows = append(summary.Rows, []string{length.String(), fmt.Sprintf("%.3fs", *m.Seconds), fmt.Sprintf("%+.0f ms", least), fmt.Sprintf("%+.0f ms", most)})
		worst = max(worst, math.Abs(least), math.Abs(most))
	}
	summary.Conclusion = fmt.Sprintf("A measured time was out by at most %.0f ms.", worst)
	return summary
}
