package kind

import (
	"context"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/provider/docker"
)

// Attach gives the hosts of a cluster that this package booted their machines, which its saved form lacks.
func Attach(c *cluster.Cluster) {
	attach := func(host *cluster.Host) {
		host.SetMachine(containerOf(c, *host))
		host.Enter = []string{"docker", "exec", host.Hostname}
	}
	for i := range c.Nodes {
		attach(&c.Nodes[i].Host)
	}
	attach(&c.Outside)
	c.Balancers = balancers{c}
}

// containerOf relies on a container's host name being its name in the engine.
func containerOf(c *cluster.Cluster, host cluster.Host) docker.Container {
	return docker.Container{Name: host.Hostname, Network: c.Name, Address: host.Address, IPv6: host.IPv6}
}

// locate completes a host with the addresses that the engine has given it.
func locate(ctx context.Context, c *cluster.Cluster, host *cluster.Host) error {
	container, err := containerOf(c, *host).Locate(ctx)
	if err != nil {
		return err
	}
	host.Address = container.Address
	host.IPv6 = container.IPv6
	host.SetMachine(container)
	return nil
}
