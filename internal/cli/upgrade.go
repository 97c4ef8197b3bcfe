package cli

import (
	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/upgrade"
)

const upgradeName = "upgrade"

func upgradeCommand(catalogue Catalogue) *cobra.Command {
	options := newOptions()
	var change upgrade.Options
	command := &cobra.Command{
		Use:   upgradeName,
		Short: "Boot one profile, take it to another in place and under traffic, and play the headline scenarios on the result",
		Example: "  netdrill upgrade --profile flannel-iptables --to flannel-nftables --rollback\n" +
			"  netdrill upgrade --k8s 1.36 --to-k8s 1.37\n" +
			"  netdrill upgrade --profile cilium-iptables --to cilium-ebpf --drain --background-services 3000",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			scenarios, err := catalogue()
			if err != nil {
				return err
			}
			planned, err := change.Plan(options, scenarios)
			if err != nil {
				return err
			}
			silenceAPIClient()
			return runScenarios(cmd, planned, catalogue)
		},
	}
	addClusterFlags(command, &options)
	addConductFlags(command, &options.Conduct)
	addToleranceFlags(command, &change.Tolerance)
	flags := command.Flags()
	flags.StringVar(&change.To, "to", "", "the profile to go to (default: the same)")
	flags.StringVar(&change.ToKubernetes, "to-k8s", "", "the Kubernetes version to go to (default: that of --k8s, or else the profile's)")
	flags.BoolVar(&change.Drain, "drain", false, "drain each node before its proxy or its CNI is replaced")
	flags.BoolVar(&change.Rollback, "rollback", false, "at the end, go back to the first profile, under traffic again")
	flags.StringVar(&options.Focus, "focus", "", "play the scenarios whose ids match this regular expression, in place of the headline ones")
	flags.StringVar(&options.Skip, "skip", "", skipUsage)
	return command
}
