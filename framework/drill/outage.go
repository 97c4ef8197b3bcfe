package drill

import (
	"context"
	"fmt"

	"github.com/netdrill/netdrill/framework/drill/company"
	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/history"
)

// Outage is a fault that has been injected.
type Outage struct {
	// Began is when it took hold.
	Began history.Moment

	drill  *Drill
	fault  fault.Fault
	extent *history.Extent
	number int
	healed bool
}

// Inject breaks the cluster. Even if that goes wrong, the fault is healed when the drill ends.
func (d *Drill) Inject(ctx context.Context, f fault.Fault) (*Outage, error) {
	if err := d.awaitCompany(ctx, company.Watched); err != nil {
		return nil, err
	}
	return d.inject(ctx, f, fault.ExtentOf(f))
}

func (d *Drill) inject(ctx context.Context, f fault.Fault, extent *history.Extent) (*Outage, error) {
	if !d.Cluster.Offers.Dedicated {
		return nil, fmt.Errorf("%s would disturb a cluster that others use", f)
	}
	outage := &Outage{drill: d, fault: f, extent: extent, number: len(d.outages) + 1}
	d.outages = append(d.outages, outage)
	outage.Began = outage.record(history.Fault, f.String())
	var err error
	outage.Began.At, err = f.Inject(ctx, d.Cluster)
	return outage, err
}

// Heal mends the fault. It is an error if the fault had not held until then, or is not proven gone.
func (o *Outage) Heal(ctx context.Context) (history.Moment, error) {
	o.awaitHealable(ctx)
	cause := o.record(history.Heal, "recovering from "+o.fault.String())
	var err error
	cause.At, err = o.fault.Heal(ctx, o.drill.Cluster)
	o.healed = ctx.Err() == nil // an interrupted heal is tried again on the way out
	if err != nil {
		return cause, fmt.Errorf("%s: %w", cause.What, err)
	}
	return cause, nil
}

func (o *Outage) record(kind history.EventKind, what string) history.Moment {
	return o.drill.record(history.Event{Kind: kind, What: what, Outage: o.number, Extent: o.extent})
}
