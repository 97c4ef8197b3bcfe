package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/image"
)

func agentImageCommand() *cobra.Command {
	var reference string
	var architectures []string
	command := &cobra.Command{
		Use:   "agent-image {--push REF | FILE}",
		Short: "Push the image for a cluster of your own, or write it to an archive, and print its name",
		Long: "Make the image that `run --kubeconfig` and `monitor install` need. --push uses Docker's credentials, and needs no engine.\n" +
			"The name that it prints has the digest.",
		Example: "  AGENT=$(netdrill agent-image --push registry.example/netdrill:v1)\n" +
			"  name=$(netdrill agent-image agent.tar)",
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("push") {
				if err := paths(1, 1)(cmd, args); err != nil {
					return err
				}
				return saveAgentImage(cmd, args[0], architectures)
			}
			if err := paths(0, 0)(cmd, args); err != nil {
				return err
			}
			return pushAgentImage(cmd, reference, architectures)
		},
	}
	command.Flags().StringVar(&reference, "push", "", "the name to push it under, with its registry, such as registry.example/netdrill:v1")
	command.Flags().StringSliceVar(&architectures, "arch", nil,
		"the nodes' architectures (default: "+strings.Join(image.Architectures(), ",")+" with --push, and otherwise this machine's)")
	return command
}

func saveAgentImage(cmd *cobra.Command, file string, architectures []string) error {
	if len(architectures) == 0 {
		architectures = []string{runtime.GOARCH}
	}
	if len(architectures) > 1 {
		return errors.New("an archive holds the image of one architecture; --push takes several")
	}
	made, err := makeAgentImages(cmd, architectures)
	if err != nil {
		return err
	}
	archive, err := os.ReadFile(made[0].Path)
	if err == nil {
		err = atomicfile.Write(file, archive)
	}
	if err != nil {
		return fmt.Errorf("cannot write the image to %s: %w", file, err)
	}
	cmd.Println(made[0].Name)
	return nil
}

func pushAgentImage(cmd *cobra.Command, reference string, architectures []string) error {
	// Left to a default, a name that lacks its registry would be published on a public one.
	tag, err := name.NewTag(strings.TrimSpace(reference), name.WithDefaultRegistry(""))
	if err != nil || tag.RegistryStr() == "" {
		return fmt.Errorf("--push needs a name with its registry and in lower case, such as registry.example/netdrill:v1, and not %q", reference)
	}
	if len(architectures) == 0 {
		architectures = image.Architectures()
	}
	made, err := makeAgentImages(cmd, slices.Compact(slices.Sorted(slices.Values(architectures))))
	if err != nil {
		return err
	}
	pushed, err := image.Push(cmd.Context(), tag, made)
	if err != nil {
		return err
	}
	cmd.Println(pushed)
	return nil
}

func makeAgentImages(cmd *cobra.Command, architectures []string) ([]image.Archive, error) {
	if err := image.CheckArchitectures(architectures); err != nil {
		return nil, err
	}
	store, err := cache.Open()
	if err != nil {
		return nil, err
	}
	builder := image.Builder{Store: store, Log: progress.New(cmd.ErrOrStderr())}
	made := make([]image.Archive, len(architectures))
	for i, architecture := range architectures {
		made[i], err = builder.Monitor(cmd.Context(), architecture)
		if err != nil {
			return nil, err
		}
	}
	return made, nil
}
