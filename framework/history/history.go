// Package history holds all that happened in one scenario, on one clock: probes, API events, actions, faults, and the
// claims that the scenario made about them. A history alone decides the verdict, so a saved one can be judged again.
package history

import (
	"time"

	"github.com/netdrill/netdrill/framework/model"
)

// History is one run of one scenario.
type History struct {
	Scenario string    `json:"scenario"`
	Began    time.Time `json:"began"`
	Ended    time.Time `json:"ended"` // when probing stopped
	Ending   Ending    `json:"ending"`
	// FinalHold is how long the last state must be seen to hold: long enough for the proxy's periodic sync to run.
	FinalHold time.Duration `json:"finalHold"`
	Streams   []Stream      `json:"streams"`
	Events    []Event       `json:"events"`
	Claims    []Claim       `json:"claims"`
}

// Ending says how the scenario's own code ended. Its claims are judged whatever it says.
type Ending struct {
	Kind   EndingKind `json:"kind"`
	Reason string     `json:"reason,omitempty"`
}

// EndingKind is one way for a scenario to end.
type EndingKind string

// The endings.
const (
	Running   EndingKind = "running"
	Completed EndingKind = "completed"
	// Stopped means that it could not go on: a claim did not pass, set-up failed, or a fault did not hold or heal.
	Stopped EndingKind = "stopped"
	// Failed means that an assertion other than a claim failed.
	Failed  EndingKind = "failed"
	Skipped EndingKind = "skipped"
)

// Stream is one client probing one target at a steady rate.
type Stream struct {
	Client   model.Client  `json:"client"`
	Target   model.Target  `json:"target"`
	Interval time.Duration `json:"interval"`
	Timeout  time.Duration `json:"timeout"`
	Samples  []Sample      `json:"samples"` // in the order in which they started
}

func (s Stream) String() string { return s.Client.String() + " → " + s.Target.String() }

// Via names what decides where the stream's probes go: a node, for its proxy, or a DNS server.
func (s Stream) Via() string {
	if s.Target.Route == model.ByName {
		return "DNS at " + s.Target.Lookup.Server.Addr().String()
	}
	return s.Target.Ingress(s.Client)
}
