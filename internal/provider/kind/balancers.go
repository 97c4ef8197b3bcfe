package kind

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"slices"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/provider/docker"
)

// balancers runs HAProxy in containers on a cluster's bridge.
type balancers struct{ cluster *cluster.Cluster }

func (b balancers) container(name string) docker.Container {
	return docker.Container{Name: b.cluster.Name + "-" + name, Network: b.cluster.Name}
}

func (b balancers) Start(ctx context.Context, name string, config []byte) (netip.Addr, error) {
	container, err := b.start(ctx, name, config)
	return b.cluster.MainFamily().First(container.Address, container.IPv6), err
}

func (b balancers) Remove(ctx context.Context, name string) error {
	return b.container(name).Remove(ctx)
}

// start takes options for the engine.
func (b balancers) start(ctx context.Context, name string, config []byte, options ...string) (docker.Container, error) {
	container := b.container(name)
	dir, err := os.MkdirTemp("", "netdrill-")
	if err != nil {
		return container, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "haproxy.cfg")
	// The image may run it as a user of its own, whatever the umask here.
	if err := errors.Join(os.WriteFile(file, config, 0o644), os.Chmod(file, 0o644)); err != nil {
		return container, err
	}

	_ = container.Remove(ctx) // a killed run may have left one
	create := slices.Concat(
		[]string{"create", "--name", container.Name, "--label", clusterLabel + "=" + b.cluster.Name, "--network", container.Network},
		options,
		[]string{"--entrypoint", "haproxy", b.cluster.HAProxyImage, "-db", "-f", "/haproxy.cfg"},
	)
	err = docker.RunEach(ctx, create, []string{"cp", file, container.Name + ":/haproxy.cfg"}, []string{"start", container.Name})
	if err != nil {
		return container, err
	}
	return container.Locate(ctx)
}
