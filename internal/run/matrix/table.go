package matrix

import (
	"slices"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
)

// Summary returns the verdict, why any job does not pass, and the table of scenarios by job.
func (all Outcomes) Summary() report.Summary {
	var verdicts []check.Verdict
	for _, outcome := range all.gating() {
		verdicts = append(verdicts, outcome.verdict())
	}
	return report.Summary{
		Conclusion: report.Conclusion(all.Verdict(), verdicts), Remarks: all.problems(), Rows: all.rows(), Legend: report.BriefLegend,
	}
}

func (all Outcomes) problems() []string {
	var lines []string
	for _, outcome := range all {
		name := outcome.Job.Name
		if !outcome.Job.Gates {
			name += " (not yet run, so it does not gate)"
		}
		for _, problem := range outcome.problems() {
			lines = append(lines, name+": "+problem)
		}
	}
	return lines
}

func (all Outcomes) rows() [][]string {
	all = slices.DeleteFunc(slices.Clone(all), func(o Outcome) bool { return !o.Job.Gates && !o.played() })
	header, ids := []string{"Scenario"}, []string{}
	for _, outcome := range all {
		header, ids = append(header, outcome.Job.Name), append(ids, outcome.Job.scenarios...)
	}
	slices.Sort(ids)
	rows := [][]string{header}
	for _, id := range slices.Compact(ids) {
		row := []string{id}
		for _, outcome := range all {
			row = append(row, outcome.cell(id))
		}
		rows = append(rows, row)
	}
	return rows
}

func (o Outcome) cell(id string) string {
	scenario, found := o.scenario(id)
	switch {
	case !found && slices.Contains(o.Job.scenarios, id):
		return "MISSING"
	case !found:
		return ""
	default:
		return scenario.Brief()
	}
}
