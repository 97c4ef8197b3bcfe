package harness

import (
	"context"
	"errors"

	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/history"
)

// Outage is a fault that has been injected.
type Outage struct {
	// Began is when it took hold.
	Began history.Moment

	env    *Env
	outage *drill.Outage
}

// Inject breaks the cluster. The fault is healed when the scenario ends, if the scenario has not healed it.
func (e *Env) Inject(ctx context.Context, f fault.Fault) *Outage {
	ginkgo.GinkgoHelper()
	return e.inject(ctx, f, e.drill.Inject)
}

// InjectShared is Inject for the fault that the scenarios labelled SharesNodeLoss have in common. It waits until all
// that play together are ready for it.
func (e *Env) InjectShared(ctx context.Context, f fault.Fault) *Outage {
	ginkgo.GinkgoHelper()
	return e.inject(ctx, f, e.drill.InjectShared)
}

func (e *Env) inject(ctx context.Context, f fault.Fault, inject func(context.Context, fault.Fault) (*drill.Outage, error)) *Outage {
	ginkgo.GinkgoHelper()
	if !ginkgo.CurrentSpecReport().IsSerial {
		e.stopOn(errors.New("a scenario that injects a fault must be marked Serial, or it would disturb the others"))
	}
	outage, err := inject(ctx, f)
	if errors.Is(err, fault.ErrUnsupported) {
		ginkgo.Skip(f.String() + ": " + err.Error())
	}
	e.Require(err, "prove the fault of "+f.String())
	return &Outage{Began: outage.Began, env: e, outage: outage}
}

// Heal mends the fault.
func (o *Outage) Heal(ctx context.Context) history.Moment {
	ginkgo.GinkgoHelper()
	return o.env.caused(o.outage.Heal(ctx))
}
