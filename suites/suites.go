// Package suites joins the scenarios to Ginkgo and to the command line.
//
// Ginkgo runs one suite in a process, once. So a run starts this same program again for each scenario: that is how
// scenarios run in parallel and more than once, and why a crash in one cannot take the others or the reports with it.
package suites

import (
	"errors"
	"fmt"
	"os"

	"github.com/netdrill/netdrill/internal/cli"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run/session"
	_ "github.com/netdrill/netdrill/scenarios" // registers them
)

// Main is the netdrill program, and returns its exit status. It offers every scenario that has been registered with
// Ginkgo, so a program that imports scenarios of its own and calls Main has those too.
func Main() int {
	assignment, err := session.Current()
	switch {
	case errors.Is(err, session.ErrNone):
		return cli.Execute(os.Args[1:], os.Stdout, os.Stderr, catalogue)
	case err != nil:
		fmt.Fprintln(os.Stderr, "netdrill:", err)
		return report.ExitCouldNotRun
	default:
		return play(assignment)
	}
}
