package cli

import (
	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/hostsetup"
	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/report"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		Short:   "Check that this machine can run a cluster, and say how to fix it",
		Example: "  netdrill doctor",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			store, err := cache.Open()
			if err != nil {
				return err
			}
			checks := hostsetup.Examine(cmd.Context(), image.Builder{Store: store, Log: progress.New(cmd.ErrOrStderr())})
			if err := checks.Print(cmd.OutOrStdout()); err != nil {
				return err
			}
			if checks.Err() != nil {
				return exitStatus(report.ExitCouldNotRun)
			}
			return nil
		},
	}
}
