package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/docker"
	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/provider/kind"
)

func cleanCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "clean",
		Short: "Remove the clusters, networks and rules that runs have left",
		Long: "Remove the clusters, networks and rules that kept or killed runs have left.\n" +
			"A run in progress, other kind clusters, reports and cached images are left alone.",
		Example: "  netdrill clean",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			store, err := cache.Open()
			if err != nil {
				return err
			}
			if _, err := docker.Find(ctx, store); errors.Is(err, docker.ErrAbsent) && !kind.AnyLeft(store) {
				cmd.Printf("no cluster to remove: %v\n", err)
				return store.Clean()
			}
			// A stopped engine keeps its containers, and the host keeps their seal.
			if err := docker.Ensure(ctx, progress.New(cmd.OutOrStdout()), store); err != nil {
				return err
			}
			found := false
			err = kind.Clean(ctx, store, func(name string, outcome error) {
				found = true
				if outcome == nil {
					cmd.Printf("removed %s\n", name)
				} else {
					cmd.Printf("left %s: %v\n", name, outcome)
				}
			})
			if !found && err == nil {
				cmd.Println("no cluster to remove")
			}
			return errors.Join(err, image.Builder{Store: store}.Clean(ctx))
		},
	}
}
