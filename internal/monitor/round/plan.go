// Package round is one round of the monitor on one agent: what it probes after the canary has moved, and what that shows.
// It is a short drill, judged by the same model and checks as a scenario. It needs no cluster.
package round

import (
	"net/netip"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe/codec"
)

// Plan is what all the agents do in one round.
type Plan struct {
	// Began is when the EndpointSlices showed the canary's move, if there was one. The nodes' deadline runs from here.
	Began time.Time
	Ends  time.Time
	// Deadline is how long a node may take to follow.
	Deadline time.Duration
	// Canary is nil if it could not be moved.
	Canary  *Canary
	Watched []Watched
}

// Canary is the state that every node must reach.
type Canary struct {
	Namespace string
	// Service has a target port that it never had before, so no earlier state of it can pass for this one.
	Service model.Service
	// Headless has a name that nobody has looked up, so no cache can hold it.
	Headless model.Service
	// Backend is the one pod that both select.
	Backend model.Pod
}

// Watched is a user's Service, to which agents only connect.
type Watched struct {
	// Name is namespace/service.
	Name      string
	Addresses []netip.AddrPort
}

const (
	// lookupMargin is how many more look-ups are planned than a pass needs, as the gaps between them vary.
	lookupMargin = 6
	// controlSparsity is how many times further apart the probes that pass no proxy are.
	controlSparsity = 4
	// watchedConnections is how many an agent makes to each port of a watched Service in a round.
	watchedConnections = 3
	// glanceProbes is how many probes past the deadline show that a stream is still wrong.
	glanceProbes = 5
)

func (p Plan) due() time.Time { return p.Began.Add(p.Deadline) }

// interval lets a node that follows only at the deadline make as many probes as a pass needs.
func (p Plan) interval() time.Duration {
	return p.Ends.Sub(p.due()) / time.Duration(check.SamplesToHold(1)+1)
}

func (p Plan) lookupInterval() time.Duration {
	return p.Ends.Sub(p.due()) / time.Duration(check.SamplesToHold(1)+lookupMargin)
}

// Glance returns the earliest time at which a report can show that a node was still behind after both the deadline and a
// given time. It returns false if that is too near the round's end to be worth a report of its own.
func (p Plan) Glance(after time.Time) (at time.Time, worthwhile bool) {
	if after.Before(p.due()) {
		after = p.due()
	}
	span := glanceProbes*p.interval() + codec.Timeout
	at = after.Add(span)
	return at, p.Canary != nil && at.Add(span).Before(p.Ends)
}
