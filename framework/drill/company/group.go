package company

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// Group is a company's meeting place. It is safe for concurrent use.
type Group struct {
	mu sync.Mutex
	// stages has an entry for each drill that has not ended.
	stages   map[string]Stage
	outcomes map[Stage]*Outcome
	leader   string
	// changed is closed, and replaced, whenever stages changes.
	changed chan struct{}
}

// NewGroup returns a group that waits for each of some drills, until that has left.
func NewGroup(ids ...string) *Group {
	g := &Group{stages: map[string]Stage{}, outcomes: map[Stage]*Outcome{}, changed: make(chan struct{})}
	for _, id := range ids {
		g.stages[id] = 0
	}
	return g
}

// Member returns a drill's place in the group.
func (g *Group) Member(id string) Member { return member{group: g, id: id} }

// Leave says that a drill has ended, however it did.
func (g *Group) Leave(id string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.stages, id)
	g.announce()
}

func (g *Group) arrive(id string, arrival Arrival) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if arrival.Outcome != nil {
		g.outcomes[arrival.Stage] = arrival.Outcome
	}
	reached, present := g.stages[id]
	if !present { // its last words came after its end
		return
	}
	g.stages[id] = max(reached, arrival.Stage)
	if arrival.Stage == ReadyToInject && g.leader == "" {
		g.leader = id
	}
	g.announce()
}

func (g *Group) announce() {
	close(g.changed)
	g.changed = make(chan struct{})
}

// meeting returns the meeting at a stage or, while a drill has yet to get there, a channel to wait on.
func (g *Group) meeting(id string, stage Stage) (Meeting, <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if slices.ContainsFunc(slices.Collect(maps.Values(g.stages)), func(reached Stage) bool { return reached < stage }) {
		return Meeting{}, g.changed
	}
	return Meeting{Leads: g.leader == id, Outcome: g.outcomes[stage]}, nil
}

type member struct {
	group *Group
	id    string
}

func (m member) Meet(ctx context.Context, arrival Arrival) (Meeting, error) {
	m.group.arrive(m.id, arrival)
	for {
		meeting, changed := m.group.meeting(m.id, arrival.Stage)
		if changed == nil {
			return meeting, nil
		}
		select {
		case <-ctx.Done():
			return Meeting{}, context.Cause(ctx)
		case <-changed:
		}
	}
}
