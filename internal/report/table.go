package report

import "slices"

// TableLegend explains a Table's cells.
const TableLegend = "A time is the scenario's measurement that came nearest to its deadline, and that deadline."

// Table is the matrix of scenarios by run, which the terminal, Markdown and the page all show.
type Table struct {
	// Columns are the runs' names.
	Columns []string
	Rows    []Row
}

// Row is one scenario, with a cell for each column.
type Row struct {
	ID    string
	Cells []Cell
}

// Cell is what became of one scenario in one run.
type Cell struct {
	// Scenario is nil if the run does not have it.
	Scenario *Scenario
	// Required means that the run must have it.
	Required bool
}

// Table returns the scenarios that any entry must have, in the order of their ids. It leaves out an advisory entry
// that never came to its scenarios.
func (g Gate) Table() Table {
	entries := slices.DeleteFunc(slices.Clone(g.Entries), func(entry Entry) bool { return entry.Advisory && !entry.played() })
	var table Table
	var ids []string
	for _, entry := range entries {
		table.Columns = append(table.Columns, entry.Name)
		ids = append(ids, entry.Scenarios...)
	}
	for _, id := range distinct(ids) {
		row := Row{ID: id}
		for _, entry := range entries {
			row.Cells = append(row.Cells, entry.cell(id))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func (e Entry) cell(id string) Cell {
	cell := Cell{Required: slices.Contains(e.Scenarios, id)}
	if e.Run == nil {
		return cell
	}
	if scenario, found := e.Run.Scenario(id); found {
		cell.Scenario = &scenario
	}
	return cell
}

// Text returns the table as a Summary's rows.
func (t Table) Text() [][]string {
	lines := [][]string{append([]string{"Scenario"}, t.Columns...)}
	for _, row := range t.Rows {
		line := []string{row.ID}
		for _, cell := range row.Cells {
			line = append(line, cell.String())
		}
		lines = append(lines, line)
	}
	return lines
}

// BlockingFirst returns the table with the rows that block the gate at its top.
func (t Table) BlockingFirst() Table {
	var blocking, others []Row
	for _, row := range t.Rows {
		if slices.ContainsFunc(row.Cells, Cell.blocks) {
			blocking = append(blocking, row)
		} else {
			others = append(others, row)
		}
	}
	return Table{Columns: t.Columns, Rows: slices.Concat(blocking, others)}
}

func (c Cell) blocks() bool {
	if c.Scenario == nil {
		return c.Required
	}
	return c.Scenario.Verdict.Blocks()
}

func (c Cell) String() string {
	switch {
	case c.Scenario != nil:
		return c.Scenario.Brief()
	case c.Required:
		return "MISSING"
	default:
		return ""
	}
}
