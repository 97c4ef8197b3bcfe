package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/image"
)

func agentImageCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "agent-image FILE",
		Short: "Write the agent's image to an archive, for an existing cluster, and print its name",
		Example: "  name=$(netdrill agent-image agent.tar)\n" +
			"  docker load --input agent.tar && docker tag \"$name\" \"$AGENT\" && docker push \"$AGENT\"",
		Args: paths(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, err := cache.Open()
			if err != nil {
				return err
			}
			agent, err := image.Builder{Store: store, Log: progress.New(cmd.ErrOrStderr())}.Agent(cmd.Context())
			if err != nil {
				return err
			}
			archive, err := os.ReadFile(agent.Path)
			if err == nil {
				err = atomicfile.Write(args[0], archive)
			}
			if err != nil {
				return fmt.Errorf("cannot write the image to %s: %w", args[0], err)
			}
			cmd.Println(agent.Name)
			return nil
		},
	}
}
