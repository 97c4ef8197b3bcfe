package probe

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"k8s.io/client-go/tools/remotecommand"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/kube/podexec"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/provider/docker"
)

// agent is where one resident client takes orders: at a socket in a host's container, or else in a pod.
type agent struct {
	container string
	pod       podexec.Agent
	socket    string
}

// relay joins two pipes to the agent's socket, until either side closes. It goes through the engine where it can, and
// not the cluster's network, so that a client which a fault has cut off still reports.
func (a agent) relay(ctx context.Context, c *cluster.Cluster, orders, output *os.File) error {
	if a.container == "" {
		return a.pod.Stream(ctx, c, remotecommand.StreamOptions{Stdin: orders, Stdout: output, Stderr: io.Discard}, "relay", a.socket)
	}
	var complaints strings.Builder
	process := docker.Exec(a.container, clients.Program, "relay", a.socket).WithInput(orders).Prepare(ctx)
	process.Stdout, process.Stderr = output, &complaints
	if err := process.Run(); err != nil {
		return fmt.Errorf("%w: %s", err, command.Tail(complaints.String()))
	}
	return nil
}
