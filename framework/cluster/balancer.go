package cluster

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/netdrill/netdrill/internal/provider/docker"
)

// Label marks the network, and the containers that are not kind's, with their cluster's name.
const Label = "netdrill.cluster"

// StartBalancer starts HAProxy in a container on the cluster's bridge. options are for the engine.
func (c *Cluster) StartBalancer(ctx context.Context, name string, config []byte, options ...string) (Host, error) {
	balancer := Host{Name: name, Container: c.Name + "-" + name}
	dir, err := os.MkdirTemp("", "netdrill-")
	if err != nil {
		return balancer, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "haproxy.cfg")
	// The image may run it as a user of its own, whatever the umask here.
	if err := errors.Join(os.WriteFile(file, config, 0o644), os.Chmod(file, 0o644)); err != nil {
		return balancer, err
	}

	_ = balancer.Remove(ctx) // a killed run may have left one
	create := append([]string{"create", "--name", balancer.Container, "--label", Label + "=" + c.Name, "--network", c.Name}, options...)
	for _, args := range [][]string{
		append(create, "--entrypoint", "haproxy", c.HAProxyImage, "-db", "-f", "/haproxy.cfg"),
		{"cp", file, balancer.Container + ":/haproxy.cfg"},
		{"start", balancer.Container},
	} {
		if err := docker.Docker(args...).Run(ctx); err != nil {
			return balancer, err
		}
	}
	err = balancer.Locate(ctx)
	return balancer, err
}

// Remove removes the host's container.
func (h Host) Remove(ctx context.Context) error {
	return docker.Docker("rm", "--force", "--volumes", h.Container).Run(ctx)
}
