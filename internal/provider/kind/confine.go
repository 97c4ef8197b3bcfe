package kind

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/netdrill/netdrill/internal/provider/docker"
)

// confineScript keeps a node from changing the host's kernel settings. It must be the node's entrypoint: runc refuses
// the engine's own mounts inside /proc, and only the entrypoint comes before systemd, at every start.
//
//go:embed confine.sh
var confineScript string

const confinePath = "/usr/local/bin/netdrill-confine"

// nodeImage names the image that the slot's nodes run. It lasts only as long as they do.
func (s *Slot) nodeImage() string { return s.name + "-node" }

// confineImage makes the slot's node image by putting confineScript in front of any other. The folder, if one is
// named, has the archives that the script unpacks. The nodes can look up only the given hosts.
func (s *Slot) confineImage(ctx context.Context, base, nodeFiles string, hostnames []string) error {
	original, err := startCommand(ctx, base)
	if err != nil {
		return err
	}
	entrypoint, err := json.Marshal(slices.Concat([]string{confinePath, "node"}, original))
	if err != nil {
		return err
	}
	const install = `printf %s "$1" > "$0"; chmod 755 "$0"; "$0" install "$2"`
	container := s.name + "-confine"
	steps := [][]string{
		{
			// With kind's label, Remove finds the container, and the nodes inherit no label that they would not have had.
			"run", "--name", container, "--label", kindLabel + "=" + s.name, "--network", "none",
			"--entrypoint", "sh", base, "-ec", install, confinePath, confineScript, resolverFilter(hostnames),
		},
	}
	if nodeFiles != "" {
		steps = append(steps, []string{"cp", nodeFiles, container + ":" + nodeFilesPath})
	}
	steps = append(steps,
		[]string{"commit", "--change", "ENTRYPOINT " + string(entrypoint), "--change", "CMD []", container, s.nodeImage()},
		[]string{"rm", "--volumes", container})
	for _, args := range steps {
		if err := docker.Docker(args...).Run(ctx); err != nil {
			return fmt.Errorf("keep the nodes of %s from the host's settings: %w", base, err)
		}
	}
	return nil
}

// startCommand returns what a container of an image runs.
func startCommand(ctx context.Context, image string) ([]string, error) {
	text, err := docker.Docker("image", "inspect", "--format", "{{json .Config}}", image).Output(ctx)
	if err != nil {
		return nil, err
	}
	var config struct{ Entrypoint, Cmd []string }
	if err := json.Unmarshal([]byte(text), &config); err != nil {
		return nil, fmt.Errorf("the configuration of %s: %w", image, err)
	}
	return slices.Concat(config.Entrypoint, config.Cmd), nil
}

func (s *Slot) removeNodeImage(ctx context.Context) error {
	if !docker.HasImage(ctx, s.nodeImage()) {
		return nil
	}
	// Without --no-prune, the image that it was made from would go too, if that has no tag.
	return docker.Docker("image", "rm", "--no-prune", s.nodeImage()).Run(ctx)
}
