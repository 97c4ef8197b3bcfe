package cli

import (
	"errors"
	"log/slog"
	"os"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/netdrill/netdrill/internal/during"
	"github.com/netdrill/netdrill/internal/report"
)

func duringCommand(catalogue Catalogue) *cobra.Command {
	options := newOptions()
	// The files themselves, so that the command has the terminal.
	watch := during.Options{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	command := &cobra.Command{
		Use:   "during [flags] -- COMMAND...",
		Short: "Hold traffic from every node while a command changes the cluster, and report each outage",
		Long: "Hold traffic from every node while a command changes the cluster, and report each outage. The command runs on this\n" +
			"machine, with KUBECONFIG set. Exit status: 2 if it fails, and otherwise as for run.",
		Example: "  netdrill during -- ./restart-the-proxies.sh\n" +
			"  netdrill during --kubeconfig staging.yaml --agent-image \"$AGENT\" --budget 2s -- helm upgrade cilium cilium/cilium --wait\n" +
			"  netdrill during --kubeconfig staging.yaml --agent-image \"$AGENT\" --for 10m",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
				return errors.New("put -- before the command, so that its flags are not taken for netdrill's")
			}
			if err := chooseCluster(cmd, &options); err != nil {
				return err
			}
			silenceAPIClient()
			watch.Command = args
			options.Programs = watch.Scenarios
			err := runScenarios(cmd, options, catalogue)
			if watch.Failure != nil {
				showError(cmd, watch.Failure)
				return exitStatus(report.ExitCouldNotRun)
			}
			return err
		},
	}
	addClusterFlags(command, &options)
	addExistingFlags(command, &options.Existing)
	addToleranceFlags(command, &watch.Tolerance)
	command.Flags().DurationVar(&watch.For, "for", 0, "watch for at least this long, such as 10m, with or without a command")
	return command
}

// silenceAPIClient is for changes that restart the API server, of which client-go would report each broken connection.
func silenceAPIClient() { klog.SetSlogLogger(slog.New(slog.DiscardHandler)) }

func addToleranceFlags(command *cobra.Command, tolerance *during.Tolerance) {
	command.Flags().DurationVar(&tolerance.Budget, "budget", 0, "how long each node may be out in all, such as 2s (default: not at all)")
	command.Flags().BoolVar(&tolerance.AllowCuts, "allow-cuts", false, "report the connections that are cut, but do not fail for them")
}
