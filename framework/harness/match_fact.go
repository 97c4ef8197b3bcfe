package harness

import (
	"context"
	"fmt"

	"github.com/netdrill/netdrill/framework/diagnosis"
	"github.com/netdrill/netdrill/framework/model"
)

// Fact is something that the scenario has found out: what Be is applied to.
type Fact struct {
	env        *Env
	name, seen string
}

// Fact names something that was seen.
func (e *Env) Fact(name, seen string) Fact { return Fact{e, name, seen} }

// Diagnosis is the fact of where the diagnosis places it, as "layer (where)", that the traffic's first stream does
// not reach some pods.
func (t Traffic) Diagnosis(ctx context.Context, name string, pods model.Pods) Fact {
	e := t.env
	h := e.snapshot()
	found := diagnosis.Unanswered(ctx, e.Cluster, h, e.drill.State(pods), h.Streams[t.streams[0]])
	e.report("diagnosis: %s", found)
	return e.Fact(name, fmt.Sprintf("%s (%s)", found.Layer, found.Where))
}

// FactMatcher is a Gomega matcher that makes a claim about a Fact.
type FactMatcher struct {
	judged

	wanted string
}

// Be claims that the fact is as wanted.
func Be(wanted string) *FactMatcher { return &FactMatcher{wanted: wanted} }

// Match makes the claim.
func (m *FactMatcher) Match(actual any) (bool, error) {
	fact, err := subject[Fact](actual, "Env.Fact")
	if err != nil {
		return false, err
	}
	return m.conclude(fact.env, fact.env.drill.ClaimFact(fact.name, m.wanted, fact.seen)), nil
}
