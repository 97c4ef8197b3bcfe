package probe

import (
	"context"
	"io"

	"github.com/netdrill/netdrill/fixtures/agent/tether"
	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/kube"
)

// agent is where one client takes orders: at a socket on a host, or in a pod where there is no shell on the host.
type agent struct {
	host   string
	pod    kube.AgentPod
	socket string
}

// way returns the relay to the agent. One that is lasting goes on when the API server or kubelet restarts.
func (a agent) way(c *cluster.Cluster, lasting bool) relay {
	if lasting {
		a.socket = tether.Socket(a.socket)
		return tethered(a.way(c, false))
	}
	return func(ctx context.Context, orders io.Reader, output io.Writer) error {
		return a.relay(ctx, c, orders, output)
	}
}

// relay joins two pipes to the agent's socket, until either side closes. It goes through the host's machine where it
// can, and not the cluster's network, so that a client which a fault has cut off still reports.
func (a agent) relay(ctx context.Context, c *cluster.Cluster, orders io.Reader, output io.Writer) error {
	if !c.Offers.NodeShell {
		return a.pod.Stream(ctx, c, orders, output, "relay", a.socket)
	}
	host, err := c.Host(a.host)
	if err != nil {
		return err
	}
	return host.Machine().Stream(ctx, orders, output, clients.Program, "relay", a.socket)
}
