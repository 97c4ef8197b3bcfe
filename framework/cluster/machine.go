package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
)

// Machine is the way into one host, past the cluster's own network. A provider that owns the hosts implements it.
type Machine interface {
	// Run runs a program as root, and returns its output without surrounding space.
	Run(ctx context.Context, args ...string) (string, error)
	// Stream runs a program as root with its input and output joined to ours, until it or ctx ends.
	Stream(ctx context.Context, input io.Reader, output io.Writer, args ...string) error
	// Kill stops the host at once, as a power cut would.
	Kill(ctx context.Context) error
	// Start starts a stopped host, at the addresses that it had.
	Start(ctx context.Context) error
	// Running reports whether the host has power.
	Running(ctx context.Context) (bool, error)
}

// Balancers runs HAProxy on hosts of its own, on the nodes' network.
type Balancers interface {
	// Start starts a host that serves a configuration, and returns its address in the cluster's main family.
	Start(ctx context.Context, name string, config []byte) (netip.Addr, error)
	// Remove removes the host, even if it did not start.
	Remove(ctx context.Context, name string) error
}

// ErrNoMachine is wrapped by the error for a host that netdrill has no way into.
var ErrNoMachine = errors.New("netdrill has no shell")

// unreachable is the machine of a host that netdrill did not boot.
type unreachable struct{ host string }

func (u unreachable) err() error {
	return fmt.Errorf("%w on %s, which it did not boot", ErrNoMachine, u.host)
}

func (u unreachable) Run(context.Context, ...string) (string, error) { return "", u.err() }

func (u unreachable) Stream(context.Context, io.Reader, io.Writer, ...string) error { return u.err() }

func (u unreachable) Kill(context.Context) error { return u.err() }

func (u unreachable) Start(context.Context) error { return u.err() }

// Running is true, as netdrill cannot have stopped the host.
func (unreachable) Running(context.Context) (bool, error) { return true, nil }
