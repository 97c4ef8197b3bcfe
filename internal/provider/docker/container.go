package docker

import (
	"context"
	"fmt"
	"io"
	"net/netip"
	"strings"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/base/command"
)

// Container is a host of a cluster, as a cluster.Machine.
type Container struct {
	Name    string
	Network string
	// Address and IPv6 are its main addresses on the network, once they are known.
	Address, IPv6 netip.Addr
}

var _ cluster.Machine = Container{}

// Run runs a program as root, and returns its output.
func (c Container) Run(ctx context.Context, args ...string) (string, error) {
	return Exec(c.Name, args...).Output(ctx)
}

// Stream runs a program as root with its input and output joined to ours, until it or ctx ends.
func (c Container) Stream(ctx context.Context, input io.Reader, output io.Writer, args ...string) error {
	var complaints strings.Builder
	process := Exec(c.Name, args...).Prepare(ctx)
	process.Stdout = output
	process.Stderr = &complaints
	// Given the reader itself, Run would wait for its end even after the program's.
	stdin, err := process.StdinPipe()
	if err != nil {
		return err
	}
	go func() {
		defer stdin.Close()
		_, _ = io.Copy(stdin, input) // Run reports a program that has stopped reading
	}()
	if err := process.Run(); err != nil {
		return fmt.Errorf("%w: %s", err, command.Tail(complaints.String()))
	}
	return nil
}

// Kill stops the container at once. It is an error if that took a thaw, as its network was then up for longer.
func (c Container) Kill(ctx context.Context) error {
	err := Docker("kill", c.Name).Run(ctx)
	if err != nil {
		_ = thaw(ctx, c.Name) // so that it can be started again; the first error says more
	}
	return err
}

// Start starts the container at the addresses that it had. The engine would otherwise give it the lowest free ones.
func (c Container) Start(ctx context.Context) error {
	connect := []string{"network", "connect", c.Network, c.Name, "--ip", c.Address.String()}
	if c.IPv6.IsValid() {
		connect = append(connect, "--ip6", c.IPv6.String())
	}
	return RunEach(ctx, []string{"network", "disconnect", c.Network, c.Name}, connect, []string{"start", c.Name})
}

// Running reports whether the container is running.
func (c Container) Running(ctx context.Context) (bool, error) {
	state, err := Docker("inspect", "--format", "{{.State.Running}}", c.Name).Output(ctx)
	return state == "true", err
}

// Locate returns the container with the addresses that the engine has given it.
func (c Container) Locate(ctx context.Context) (Container, error) {
	const format = "{{range .NetworkSettings.Networks}}{{.IPAddress}} {{.GlobalIPv6Address}}{{end}}"
	text, err := Docker("inspect", "--format", format, c.Name).Output(ctx)
	if err != nil {
		return c, err
	}
	v4, v6, _ := strings.Cut(text, " ")
	c.IPv6, _ = netip.ParseAddr(v6) // it stays zero on a network without IPv6
	c.Address, err = netip.ParseAddr(v4)
	return c, err
}

// Remove removes the container and its anonymous volumes, if it exists.
func (c Container) Remove(ctx context.Context) error {
	return Docker("rm", "--force", "--volumes", c.Name).Run(ctx)
}
