package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/scale"
)

func scaleCommand(catalogue Catalogue) *cobra.Command {
	options := newOptions()
	var sizes scale.Sizes
	command := &cobra.Command{
		Use:   "scale",
		Short: "Fill a cluster with more and more Services, and measure its proxies at each size",
		Example: "  netdrill scale --services 100,1000,10000 --profile flannel-nftables\n" +
			"  netdrill scale --services 1000 --kubeconfig staging.yaml --agent-image \"$AGENT\"",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := chooseCluster(cmd, &options); err != nil {
				return err
			}
			if err := refuseFlags(cmd, "is for other commands: --services gives the sizes", backgroundFlag); err != nil {
				return err
			}
			if cmd.Flags().Changed("kubeconfig") && !cmd.Flags().Changed("services") {
				return errors.New("with --kubeconfig, --services must say how many Services the cluster may be given")
			}
			options.BackgroundServices = new(0)
			options.Programs = sizes.Scenarios
			return runScenarios(cmd, options, catalogue)
		},
	}
	addClusterFlags(command, &options)
	addExistingFlags(command, &options.Existing)
	addConductFlags(command, &options.Conduct)
	command.Flags().Lookup(backgroundFlag).Hidden = true
	command.Flags().IntSliceVar((*[]int)(&sizes), "services", []int{100, 1000, 10_000}, "the numbers of background Services at which to measure")
	return command
}
