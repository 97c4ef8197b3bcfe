package cluster

import (
	"context"
	"fmt"

	"github.com/netdrill/netdrill/internal/provider/docker"
)

// Kill stops a node at once, as a power cut would.
func (h Host) Kill(ctx context.Context) error { return docker.Docker("kill", h.Container).Run(ctx) }

// Running reports whether the host's container is running. A host that is no container of ours is taken to be.
func (h Host) Running(ctx context.Context) (bool, error) {
	if h.Container == "" {
		return true, nil
	}
	state, err := docker.Docker("inspect", "--format", "{{.State.Running}}", h.Container).Output(ctx)
	return state == "true", err
}

// Start starts a stopped node at the address that it had. The engine would otherwise give it the lowest free one.
func (c *Cluster) Start(ctx context.Context, node Node) error {
	connect := []string{"network", "connect", c.Name, node.Container, "--ip", node.Address.String()}
	if node.IPv6.IsValid() {
		connect = append(connect, "--ip6", node.IPv6.String())
	}
	for _, args := range [][]string{{"network", "disconnect", c.Name, node.Container}, connect, {"start", node.Container}} {
		if err := docker.Docker(args...).Run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// RunNodeSetup runs the profile's nodeSetup scripts for one node.
func (c *Cluster) RunNodeSetup(ctx context.Context, node Node) error {
	ctx, cancel := WithTimeout(ctx, SetupTimeout)
	defer cancel()
	for i, setup := range c.Profile.NodeSetup {
		if !setup.AppliesTo(node.Name) {
			continue
		}
		if _, err := node.Shell(ctx, setup.Run); err != nil {
			return fmt.Errorf("nodeSetup item %d on %s: %w", i+1, node, err)
		}
	}
	return nil
}
