package drilltest

import (
	"context"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
)

// Fault changes how a node behaves until it is healed.
type Fault struct {
	Cluster   *Cluster
	Node      string
	Behaviour Behaviour
	// InjectErr and HealErr are what its methods return, after they have done their work.
	InjectErr, HealErr error
	// Heals counts the heals that were not interrupted.
	Heals int
}

func (f *Fault) String() string { return "breaking " + f.Node }

// Inject makes the node misbehave.
func (f *Fault) Inject(context.Context, *cluster.Cluster) (time.Time, error) {
	f.Cluster.Behave(f.Node, f.Behaviour)
	return history.Now(), f.InjectErr
}

// Heal makes the node healthy, unless ctx has ended.
func (f *Fault) Heal(ctx context.Context, _ *cluster.Cluster) (time.Time, error) {
	if ctx.Err() != nil {
		return time.Time{}, ctx.Err()
	}
	f.Heals++
	f.Cluster.Behave(f.Node, Healthy)
	return history.Now(), f.HealErr
}
