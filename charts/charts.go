// Package charts holds the Helm chart of `netdrill monitor`.
package charts

import (
	"embed"
	"io/fs"
)

// Without "all:", the chart would lose the template whose name begins with an underscore.
//
//go:embed all:netdrill-monitor
var files embed.FS

// The files of the chart that are of use by themselves.
const (
	RulesFile     = "files/rules.yaml"
	DashboardFile = "files/dashboard.json"
)

// Monitor returns the chart.
func Monitor() fs.FS {
	chart, _ := fs.Sub(files, "netdrill-monitor") // fails only for a malformed name
	return chart
}
