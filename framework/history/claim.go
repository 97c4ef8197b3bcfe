package history

import (
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/model"
)

// Claim is something that a scenario says must be true of its history.
type Claim struct {
	Kind     ClaimKind `json:"kind"`
	Name     string    `json:"name"`
	Made     time.Time `json:"made"`
	Cause    Moment    `json:"cause"`
	Deadline Deadline  `json:"deadline,omitzero"`

	// A claim about traffic names its streams by index, and the state whose expectations they must meet. It stands
	// until the next cause that a claim on the same stream names, or else until the scenario ends.
	Streams []int       `json:"streams,omitempty"`
	State   model.State `json:"state,omitzero"`
	// Until, if it is set, ends it sooner.
	Until time.Time `json:"until,omitzero"`
	// Transient are the pods that the cause may have changed and changed back, or started and removed.
	Transient model.Pods `json:"transient,omitempty"`
	// Established means that its streams are, or may be taken for, flows from before the cause, to which the model allows more.
	Established bool `json:"established,omitempty"`
	// Connected means that its streams are TCP connections from before the cause, each of which must stay with its backend.
	Connected bool `json:"connected,omitempty"`

	// A claim about speed names the streams that set the pace, and how many times as long as theirs a probe may take.
	Controls []int `json:"controls,omitempty"`
	Factor   int   `json:"factor,omitempty"`

	// A claim about outages says when nodes were drained. It runs from its cause to Until, and its deadline is each node's budget.
	Drained []Drained `json:"drained,omitempty"`

	// A claim about a stage says when that was reached. It is zero if the stage had not been reached by Made.
	Reached time.Time `json:"reached,omitzero"`

	// A claim about a fact says what it should be, and what it was.
	Wanted string `json:"wanted,omitempty"`
	Seen   string `json:"seen,omitempty"`
}

// Expect returns what the claim requires of one of its streams.
func (c Claim) Expect(stream Stream) model.Expectation {
	if c.Connected {
		accepted := stream.FirstBackend()
		return c.State.ExpectConnection(accepted.UID, accepted.Port)
	}
	if c.Established {
		return c.State.ExpectFlow(stream.Client, stream.Target)
	}
	return c.State.Expect(stream.Client, stream.Target)
}

// ClaimKind says how a claim is judged.
type ClaimKind string

// The kinds of claim.
const (
	// Baseline claims that every probe is right. If not, the scenario has no ground to stand on; and if a path stays
	// wrong while like paths are right, the cluster has failed.
	Baseline ClaimKind = "baseline"
	// Settles claims that from the deadline on, every probe is right; and until then, right for the old state or the new.
	Settles ClaimKind = "settles"
	// StaysStale claims that a fault keeps every stream from settling. If not, the fault did not hold.
	StaysStale ClaimKind = "stays stale"
	// Misroutes claims that a fault takes every stream to pods of another Service. If not, the fault did not hold.
	Misroutes ClaimKind = "misroutes"
	// Serves claims that one of some pods answers every probe, until the scenario ends and whatever else is claimed.
	Serves ClaimKind = "serves"
	// Lapses claims that clients who stay idle for longer than their affinity lasts get a backend anew.
	Lapses ClaimKind = "lapses"
	// Agrees claims that all of a client's streams keep the same backend.
	Agrees ClaimKind = "agrees"
	// Differs claims that clients who each keep one backend do not all keep the same.
	Differs ClaimKind = "differs"
	// KeepsPace claims that no stream is much slower than the slowest of some controls, which ran at the same time.
	KeepsPace ClaimKind = "keeps pace"
	// Endures claims that no node is out for longer than its budget in all, and that each comes back.
	Endures ClaimKind = "endures"
	// Uncut claims that no held connection is broken.
	Uncut ClaimKind = "uncut"
	// HappensWithin claims that a stage is reached by the deadline.
	HappensWithin ClaimKind = "happens within"
	// HappensAfter claims that a stage is reached, but not before the deadline.
	HappensAfter ClaimKind = "happens after"
	// NeverHappens claims that a stage had not been reached when the claim was made.
	NeverHappens ClaimKind = "never happens"
	// Is claims that a fact is as it should be.
	Is ClaimKind = "is"
)

// Moment is a cause: an accepted API write, a change of readiness, a fault or a heal.
type Moment struct {
	What string `json:"what"`
	// Began is when the scenario set about it. Earlier claims end here.
	Began time.Time `json:"began"`
	// At is when it took effect. Deadlines run from here.
	At time.Time `json:"at"`
}

// Outset returns the cause as taking effect the moment that it began, for claims that allow it no time.
func (m Moment) Outset() Moment {
	m.At = m.Began
	return m
}

// Following returns the cause as the end of an earlier one, for traffic of which nothing is claimed in between.
func (m Moment) Following(earlier Moment) Moment {
	m.Began = earlier.Began
	return m
}

// Deadline is a time limit, and the reason for it.
type Deadline struct {
	Name       string        `json:"name"`
	Limit      time.Duration `json:"limit"`
	Derivation string        `json:"derivation"`
}

func (d Deadline) String() string { return fmt.Sprintf("%s (%s)", d.Limit, d.Derivation) }

// OfEveryProbe reports whether a claim of this kind says what is right for each single probe.
func (k ClaimKind) OfEveryProbe() bool { return k == Baseline || k == Settles || k == Serves }
