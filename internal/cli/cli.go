// Package cli is netdrill's command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/base/version"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/run/matrix"
)

// Catalogue lists the scenarios that the program was built with.
type Catalogue func() ([]run.Scenario, error)

// exitStatus ends the program with a status other than 0, once all there is to say has been said.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// exitFor returns what ends the program with a verdict's status, which for a pass is nil.
func exitFor(verdict check.Verdict) error {
	if status := report.ExitStatus(verdict); status != report.ExitPassed {
		return exitStatus(status)
	}
	return nil
}

// exitAfter ends a command that has its results. Any error is shown, and keeps them from passing.
func exitAfter(cmd *cobra.Command, verdict check.Verdict, err error) error {
	if err != nil {
		showError(cmd, err)
		verdict = check.Worse(verdict, check.Inconclusive)
	}
	return exitFor(verdict)
}

// showError prints the error that ends a command, and leaves it for the matrix that started the command, if one did.
func showError(cmd *cobra.Command, err error) {
	cmd.PrintErrln("netdrill:", err)
	errorFile := cmd.Flags().Lookup(matrix.ErrorFileFlag)
	if errorFile == nil || !errorFile.Changed {
		return
	}
	if err := os.WriteFile(errorFile.Value.String(), []byte(err.Error()), 0o600); err != nil {
		cmd.PrintErrln("netdrill:", err)
	}
}

// paths is cobra.MinimumNArgs and its like, with a message that says what is wanted.
func paths(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most || slices.Contains(args, "") {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// Execute runs a command line, and returns the program's exit status.
func Execute(args []string, stdout, stderr io.Writer, catalogue Catalogue) int {
	// Later signals are caught too: they must not cut short the teardown that the first one starts.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A closed output must not cut the teardown short either: Ctrl-C on `netdrill run | tee log` ends tee first.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	root := &cobra.Command{
		Use:   "netdrill",
		Short: "An end-to-end conformance suite for Kubernetes Service networking",
		Long: "netdrill boots a kind cluster, breaks it on purpose, and judges from real packets whether Services route\n" +
			"correctly and converge in time.\n\n" +
			"Exit status: 0 the gate passes, 1 a scenario failed, 2 could not run or inconclusive.",
		Example: "  netdrill doctor\n" +
			"  netdrill run --headline\n" +
			"  netdrill report _artifacts",
		Version: version.Own(), SilenceErrors: true, SilenceUsage: true,
	}
	root.AddCommand(
		runCommand(catalogue), replayCommand(catalogue), exploreCommand(catalogue),
		duringCommand(catalogue), upgradeCommand(catalogue), scaleCommand(catalogue),
		matrixCommand(catalogue), gateCommand(catalogue), reportCommand(catalogue), compareCommand(), monitorCommand(),
		validateCommand(catalogue), listCommand(catalogue), doctorCommand(), cleanCommand(), agentImageCommand(), rbacCommand(), versionCommand(),
	)
	for _, command := range root.Commands() {
		addCompletions(command, catalogue)
	}
	root.SetArgs(args)
	root.SetOut(forTerminal(stdout))
	root.SetErr(stderr)

	cmd, err := root.ExecuteContextC(ctx)
	if status, decided := errors.AsType[exitStatus](err); decided {
		return int(status)
	}
	if err != nil {
		showError(cmd, err)
		if err := supersedePasses(cmd, args, err); err != nil {
			fmt.Fprintln(stderr, "netdrill: an earlier run's reports may be taken for this one's:", err)
		}
		return report.ExitCouldNotRun
	}
	return report.ExitPassed
}
