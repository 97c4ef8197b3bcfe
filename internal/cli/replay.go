package cli

import (
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/script/replay"
)

const manifestFlagUsage = "a `file` or folder, or - for standard input; all that are given so are one manifest"

func replayCommand(catalogue Catalogue) *cobra.Command {
	options := newOptions()
	var sources replay.Sources
	command := &cobra.Command{
		Use:   "replay FILE...",
		Short: "Boot a cluster, play a script or a manifest on it, and judge every address after each step",
		Example: "  netdrill replay incident.yaml\n" +
			"  netdrill replay manifest-from-a-bug-report.yaml --profile cilium-ebpf --keep\n" +
			"  netdrill replay -f deployment.yaml -f service.yaml\n" +
			"  kubectl get all -o yaml | netdrill replay -",
		Args: func(cmd *cobra.Command, files []string) error {
			return paths(1, math.MaxInt)(cmd, slices.Concat(files, sources.Together))
		},
		RunE: func(cmd *cobra.Command, files []string) error {
			sources.Each = files
			sources.Stdin = cmd.InOrStdin()
			options.Programs = sources.Scenarios
			return runScenarios(cmd, options, catalogue)
		},
	}
	addClusterFlags(command, &options)
	addConductFlags(command, &options.Conduct)
	command.Flags().StringArrayVarP(&sources.Together, "filename", "f", nil, manifestFlagUsage)
	command.Flags().BoolVar(&sources.AllowRun, "allow-run", false, "let the scripts' run steps run commands as root on the nodes")
	command.Flags().Int64Var(&options.Seed, "seed", 0, "the seed for the scripts' order (default: random)")
	command.Flags().IntVar(&options.Repeat, "repeat", 1, "how many times to play the scripts on the one cluster")
	return command
}
