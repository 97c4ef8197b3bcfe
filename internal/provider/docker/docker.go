// Package docker finds or starts the container engine and drives it.
//
// It goes through the docker program, as kind does, so both always mean the same engine, context and credentials.
package docker

import (
	"context"
	"strings"

	"github.com/netdrill/netdrill/internal/base/command"
)

// Docker returns the command that runs the engine's client with args.
func Docker(args ...string) command.Command {
	return command.New(append([]string{"docker"}, args...)...)
}

// Exec returns the command that runs args as root in a container.
func Exec(container string, args ...string) command.Command {
	return Docker(append([]string{"exec", "--interactive", container}, args...)...)
}

// RunEach runs the engine's client with each list of arguments in turn, until one fails.
func RunEach(ctx context.Context, commands ...[]string) error {
	for _, args := range commands {
		if err := Docker(args...).Run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// HasImage reports whether the engine holds an image.
func HasImage(ctx context.Context, image string) bool {
	return Docker("image", "inspect", "--format", "{{.Id}}", image).Run(ctx) == nil
}

// List runs a docker command that prints one name to a line.
func List(ctx context.Context, args ...string) ([]string, error) {
	output, err := Docker(args...).Output(ctx)
	return strings.Fields(output), err
}

// RemoveLabelled removes every container that has a label, and its anonymous volumes.
func RemoveLabelled(ctx context.Context, label string) error {
	removeErr := removeLabelled(ctx, label)
	if removeErr == nil {
		return nil
	}
	left, err := listLabelled(ctx, label)
	if err != nil || thaw(ctx, left...) != nil {
		return removeErr
	}
	return removeLabelled(ctx, label)
}

func listLabelled(ctx context.Context, label string) (ids []string, err error) {
	return List(ctx, "ps", "--all", "--quiet", "--filter", "label="+label)
}

func removeLabelled(ctx context.Context, label string) error {
	ids, err := listLabelled(ctx, label)
	if err != nil || len(ids) == 0 {
		return err
	}
	return Docker(append([]string{"rm", "--force", "--volumes"}, ids...)...).Run(ctx)
}
