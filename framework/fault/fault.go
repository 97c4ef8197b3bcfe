// Package fault breaks a cluster on purpose, from inside its own containers, and mends it again.
package fault

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
)

// Fault is one way of breaking a cluster. A value is used once.
type Fault interface {
	// String says what is done: "killing worker".
	fmt.Stringer
	// Inject breaks the cluster, proves that it did, and returns when the fault took hold.
	Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error)
	// Heal mends the cluster, even after a failed Inject, and returns when it was mended.
	// It is an error if the fault had not held until then, or is not proven gone.
	Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error)
}

// Bounded is a fault that says what it breaks. Probes that it cannot reach may lose nothing while it takes effect, or
// while it is healed.
type Bounded interface {
	Fault
	Extent() history.Extent
}

// ExtentOf returns nil for a fault that is not Bounded, which may explain any loss.
func ExtentOf(f Fault) *history.Extent {
	if bounded, isBounded := f.(Bounded); isBounded {
		return new(bounded.Extent())
	}
	return nil
}

// ErrUnsupported is wrapped by Inject's error where a cluster cannot have that fault. The scenario is then skipped.
var ErrUnsupported = errors.New("this cluster cannot be broken in that way")

// timed runs a script in a node, and returns the time at which it began there, on the suite's clock. Getting into a node
// takes longer than some of what is measured.
func timed(ctx context.Context, c *cluster.Cluster, node cluster.Node, script string, args ...string) (time.Time, error) {
	offset, err := c.ClockOffset(ctx, node.Host)
	if err != nil {
		return time.Time{}, err
	}
	output, err := node.Shell(ctx, cluster.PrintClock+"\n"+script, args...)
	if err != nil {
		return time.Time{}, err
	}
	first, _, _ := strings.Cut(output, "\n")
	began, err := cluster.ParseClock(first)
	return began.Add(offset), err
}
