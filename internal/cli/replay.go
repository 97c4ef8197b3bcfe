package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/script/replay"
)

func replayCommand(catalogue Catalogue) *cobra.Command {
	options := newOptions()
	command := &cobra.Command{
		Use:   "replay FILE...",
		Short: "Boot a cluster, play a script or a manifest on it, and judge every address after each step",
		Example: "  netdrill replay incident.yaml\n" +
			"  netdrill replay manifest-from-a-bug-report.yaml --profile cilium-ebpf --keep",
		Args: paths(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, files []string) error {
			options.Programs = func(p profile.Profile) ([]run.Scenario, error) { return replay.Scenarios(files, p) }
			return runScenarios(cmd, options, catalogue)
		},
	}
	addClusterFlags(command, &options)
	addConductFlags(command, &options.Conduct)
	command.Flags().Int64Var(&options.Seed, "seed", 0, "the seed for the scripts' order (default: random)")
	command.Flags().IntVar(&options.Repeat, "repeat", 1, "how many times to play the scripts on the one cluster")
	return command
}
