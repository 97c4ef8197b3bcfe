package cli

import (
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/script/explore"
)

func exploreCommand(catalogue Catalogue) *cobra.Command {
	const (
		scriptsPerCore = 4
		mostByDefault  = 12
	)
	options := newOptions()
	var search explore.Options
	command := &cobra.Command{
		Use:     "explore",
		Short:   "Boot a cluster, search it for bugs with generated scripts, and shrink each finding to a script to replay",
		Example: "  netdrill explore --profile flannel-nftables --seed 1 --for 10m",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Programs = search.Scenarios
			return runScenarios(cmd, options, catalogue)
		},
	}
	addClusterFlags(command, &options)
	flags := command.Flags()
	flags.Int64Var(&options.Seed, "seed", 0, "the seed, which decides the scripts (default: random)")
	flags.DurationVar(&search.For, "for", 10*time.Minute, "how long to take, with shrinking and confirming")
	flags.IntVar(&search.Parallel, "parallel", min(scriptsPerCore*runtime.NumCPU(), mostByDefault), "how many scripts to play at once")
	return command
}
