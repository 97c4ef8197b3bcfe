// Package company keeps in step the drills that watch one outage together. One of them injects the fault and heals it,
// and the others learn from it how that went.
package company

import (
	"context"
	"time"
)

// Stage is how far a drill has come. A drill may leave stages out, and never goes back.
type Stage int

// The stages, in order.
const (
	// ReadyToInject is reached with the drill's baseline.
	ReadyToInject Stage = iota + 1
	// InjectionRecorded means that the drill's history has the fault, which may now take hold.
	InjectionRecorded
	// Injected is where the leader says how the injection went.
	Injected
	// Watched means that the drill has claimed all that follows from this fault alone.
	Watched
	// ReadyToHeal means that the drill no longer needs the fault, even for a diagnosis.
	ReadyToHeal
	// HealRecorded means that the drill's history has the heal, and that its other faults are gone.
	HealRecorded
	// Healed is where the leader says how the heal went.
	Healed
)

// Member is one drill's place in a company.
type Member interface {
	// Meet waits until each other drill has come as far, or has ended.
	Meet(context.Context, Arrival) (Meeting, error)
}

// Arrival is a drill's word that it has reached a stage.
type Arrival struct {
	Stage Stage
	// Outcome is nil but for the leader's, at Injected and Healed.
	Outcome *Outcome
}

// Meeting is what a drill learns at a stage.
type Meeting struct {
	// Leads is set for the drill that was the first to be ready to inject.
	Leads bool
	// Outcome is the one that was brought to this stage, if any was.
	Outcome *Outcome
}

// Outcome is how the leader's injection or heal went.
type Outcome struct {
	// Fault says what the leader's fault does.
	Fault string
	At    time.Time
	// Error is empty if it went well.
	Error string
}
