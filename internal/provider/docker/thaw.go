package docker

import (
	"context"
	"errors"
)

// thaw lets containers that have been told to die do so. Under cgroup v1, runc freezes a pod for a moment as it starts
// it, and a node that is killed just then waits for that pod for ever (opencontainers/runc#2105).
func thaw(ctx context.Context, containers ...string) error {
	var failures []error
	for _, container := range containers {
		failures = append(failures, thawOne(ctx, container))
	}
	return errors.Join(failures...)
}

// thawOne works from a second container of the same image, so that the user needs no more than access to the engine.
func thawOne(ctx context.Context, container string) error {
	facts, err := List(ctx, "container", "inspect", "--format", "{{.Id}} {{.Image}}", container)
	if err != nil {
		return err
	}
	id, image := facts[0], facts[1]
	// Cgroups vanish under find as the container dies.
	return Docker("run", "--rm", "--name", "netdrill-thaw-"+id, "--network", "none",
		"--mount", "type=bind,source=/sys/fs/cgroup/freezer,target=/freezer", "--entrypoint", "sh", image,
		"-c", `for state in $(find /freezer -path "*$0*/freezer.state"); do echo THAWED >"$state"; done 2>/dev/null || true`, id,
	).Run(ctx)
}
