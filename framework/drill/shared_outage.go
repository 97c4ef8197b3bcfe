package drill

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill/company"
	"github.com/netdrill/netdrill/framework/fault"
)

// InjectShared is Inject for a drill's first fault, which its company watches too. The fault takes hold once all are
// ready for it, and is healed once none needs it. A further fault waits until the others have seen what they wanted.
func (d *Drill) InjectShared(ctx context.Context, f fault.Fault) (*Outage, error) {
	if d.Company == nil {
		return d.Inject(ctx, f)
	}
	if len(d.outages) > 0 {
		return nil, errors.New("only a scenario's first fault can be shared")
	}
	meeting, err := d.Company.Meet(ctx, company.Arrival{Stage: company.ReadyToInject})
	if err != nil {
		return nil, couldNot(awaitingCompany, err)
	}
	return d.inject(ctx, sharedFault{Fault: f, member: d.Company, leads: meeting.Leads}, fault.ExtentOf(f))
}

const awaitingCompany = "wait for the scenarios that share the outage"

// awaitCompany returns once the drill's company, if it has any, has reached a stage.
func (d *Drill) awaitCompany(ctx context.Context, stage company.Stage) error {
	if d.Company == nil {
		return nil
	}
	_, err := d.Company.Meet(ctx, company.Arrival{Stage: stage})
	return couldNot(awaitingCompany, err)
}

// awaitHealable returns once no other drill needs an outage. A company that is gone must not keep it from being healed.
func (o *Outage) awaitHealable(ctx context.Context) {
	if _, shared := o.fault.(sharedFault); shared {
		_ = o.drill.awaitCompany(ctx, company.ReadyToHeal)
	}
}

// sharedFault is a fault as one member of a company sees it.
type sharedFault struct {
	fault.Fault

	member company.Member
	leads  bool
}

func (s sharedFault) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	if _, err := s.member.Meet(ctx, company.Arrival{Stage: company.InjectionRecorded}); err != nil {
		return time.Time{}, couldNot(awaitingCompany, err)
	}
	if !s.leads {
		return s.learn(ctx, company.Injected)
	}
	at, err := s.Fault.Inject(ctx, c)
	s.tell(ctx, company.Injected, at, err)
	return at, err
}

func (s sharedFault) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	_, _ = s.member.Meet(ctx, company.Arrival{Stage: company.HealRecorded}) // the leader heals even if its company is gone
	if !s.leads {
		return s.learn(ctx, company.Healed)
	}
	at, err := s.Fault.Heal(ctx, c)
	s.tell(ctx, company.Healed, at, err)
	return at, err
}

// tell gives the others the leader's outcome. One that is not told stops, and says so itself.
func (s sharedFault) tell(ctx context.Context, stage company.Stage, at time.Time, err error) {
	outcome := &company.Outcome{Fault: s.String(), At: at}
	if err != nil {
		outcome.Error = err.Error()
	}
	_, _ = s.member.Meet(ctx, company.Arrival{Stage: stage, Outcome: outcome})
}

// learn returns the leader's outcome as if it were this drill's own.
func (s sharedFault) learn(ctx context.Context, stage company.Stage) (time.Time, error) {
	meeting, err := s.member.Meet(ctx, company.Arrival{Stage: stage})
	switch outcome := meeting.Outcome; {
	case err != nil:
		return time.Time{}, couldNot(awaitingCompany, err)
	case outcome == nil:
		return time.Time{}, errors.New("the scenario that was to do it for all has ended")
	case outcome.Fault != s.String():
		return time.Time{}, fmt.Errorf("the shared fault is another: %s", outcome.Fault)
	case outcome.Error != "":
		return time.Time{}, errors.New(outcome.Error)
	default:
		return outcome.At, nil
	}
}
