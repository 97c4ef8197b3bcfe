package cli

import (
	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/hostsetup"
	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/report"
)

func doctorCommand() *cobra.Command {
	var reference string
	command := &cobra.Command{
		Use:     "doctor",
		Short:   "Check that this machine can run a cluster, and say how to fix it",
		Example: "  netdrill doctor\n  netdrill doctor --profile ptp-nftables-ipv6",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := profile.Load(reference)
			if err != nil {
				return err
			}
			store, err := cache.Open()
			if err != nil {
				return err
			}
			checks := hostsetup.Examine(cmd.Context(), image.Builder{Store: store, Log: progress.New(cmd.ErrOrStderr())}, p)
			if err := checks.Print(cmd.OutOrStdout()); err != nil {
				return err
			}
			if checks.Err() != nil {
				return exitStatus(report.ExitCouldNotRun)
			}
			return nil
		},
	}
	command.Flags().StringVar(&reference, "profile", profile.Default, "the profile, built in or a file, whose cluster it is to run")
	return command
}
