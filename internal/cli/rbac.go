package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/provider/existing"
)

func rbacCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "rbac",
		Short:   "Print a ClusterRole with all that a run needs on an existing cluster",
		Example: "  netdrill rbac | kubectl apply --filename -",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), existing.RBAC)
			return err
		},
	}
}
