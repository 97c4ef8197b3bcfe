package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// ObservationTable holds what scenarios recorded without judging it.
type ObservationTable struct {
	Title   string           `json:"title"`
	Columns []string         `json:"columns"`
	Rows    []ObservationRow `json:"rows"`
}

// ObservationRow has a cell for each column. One that nothing filled is empty.
type ObservationRow struct {
	Name  string   `json:"name"`
	Cells []string `json:"cells"`
}

// Tabulate puts the scenarios' observations together. It keeps tables, rows and columns in the order of their first use.
func (r *Run) Tabulate() []ObservationTable {
	var tables []ObservationTable
	for _, scenario := range r.Scenarios {
		for _, o := range scenario.Observations {
			index := indexOrAppend(&tables, ObservationTable{Title: o.Table}, func(t ObservationTable) bool { return t.Title == o.Table })
			table := &tables[index]
			column := indexOrAppend(&table.Columns, o.Column, func(name string) bool { return name == o.Column })
			row := indexOrAppend(&table.Rows, ObservationRow{Name: o.Row}, func(row ObservationRow) bool { return row.Name == o.Row })
			for i := range table.Rows {
				cells := &table.Rows[i].Cells
				*cells = append(*cells, make([]string, len(table.Columns)-len(*cells))...)
			}
			table.Rows[row].Cells[column] = o.Text
		}
		if table, had := scenario.outageTable(); had {
			tables = append(tables, table)
		}
	}
	return tables
}

// indexOrAppend returns the index of the item that matches, and first adds item if none does.
func indexOrAppend[T any](items *[]T, item T, matches func(T) bool) int {
	if i := slices.IndexFunc(*items, matches); i >= 0 {
		return i
	}
	*items = append(*items, item)
	return len(*items) - 1
}

func (t ObservationTable) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s\n  \t%s\n", t.Title, strings.Join(t.Columns, "\t"))
	for _, row := range t.Rows {
		fmt.Fprintf(table, "  %s\t%s\n", row.Name, strings.Join(row.Cells, "\t"))
	}
	return table.Flush()
}
