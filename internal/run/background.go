package run

import (
	"context"
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/background"
)

// emptyingTimeout bounds the removal of the background Services.
const emptyingTimeout = 20 * time.Minute

// WithBackground returns a profile with as many background Services as the options ask for. An existing cluster gets none from
// a profile, which may have been written for one that is thrown away.
func (o Options) WithBackground(p profile.Profile) (profile.Profile, error) {
	switch asked := o.BackgroundServices; {
	case asked == nil && o.namesExistingCluster():
		p.BackgroundServices = 0
	case asked == nil:
	case *asked < 0 || *asked > profile.MostBackgroundServices:
		return p, fmt.Errorf("--background-services must be from 0 to %d, not %d", profile.MostBackgroundServices, *asked)
	default:
		p.BackgroundServices = *asked
	}
	return p, nil
}

// checkRoom refuses a background that this machine cannot hold, if it is to run the cluster.
func (p plan) checkRoom() error {
	if p.cluster.Cores == 0 {
		return nil
	}
	most := p.cluster.Profile.BackgroundServices
	for _, scenario := range p.scenarios {
		if scenario.Program != nil {
			most = max(most, scenario.Program.BackgroundServices)
		}
	}
	return background.CheckRoom(most, p.cluster.Profile, background.Machine{Cores: p.cluster.Cores, MemoryBytes: p.cluster.MemoryBytes})
}

func (r *run) fillBackground(ctx context.Context, count int) error {
	if count == 0 {
		return nil
	}
	return r.log.Step(fmt.Sprintf("fill the cluster to %d background Services", count), func() error { return r.background.Grow(ctx, count) })
}

// emptyBackground leaves the Services in a cluster that is about to be removed.
func (r *run) emptyBackground(ctx context.Context) error {
	if r.background == nil {
		return nil
	}
	r.background.Pause()
	if r.background.Empty() || !r.provided.Stays {
		return nil
	}
	ctx, cancel := cluster.WithTimeout(context.WithoutCancel(ctx), emptyingTimeout)
	defer cancel()
	return r.log.Step("remove the background Services", func() error { return r.background.Remove(ctx) })
}
