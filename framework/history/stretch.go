package history

import "time"

// Traffic is a kind of traffic that is held during a change.
type Traffic string

// The kinds of traffic.
const (
	NewConnections  Traffic = "new connections"
	HeldConnections Traffic = "held connections"
	IdleConnections Traffic = "idle connections"
	Flows           Traffic = "UDP flows"
	Lookups         Traffic = "look-ups"
	NodePorts       Traffic = "node ports"
	// Canary is new connections to a Service that keeps changing.
	Canary Traffic = "canary"
)

// Stretch stands for a run of a stream's probes, without a silence among them. It is either right, or an outage.
type Stretch struct {
	// Period runs from the first probe's start to the last one's. An outage lasts until the next probe.
	Period

	Probes int `json:"probes"`
	// Wrong counts the wrong ones, of which an outage has one at each end. Violation and Text are of the gravest.
	Wrong     int    `json:"wrong,omitempty"`
	Violation string `json:"violation,omitempty"`
	Text      string `json:"text,omitempty"`

	// Definite means that some probe was wrong in a way that no delay explains.
	Definite bool `json:"definite,omitempty"`
	// Stalled means that the client was held up, or its answers were slow, by half a time-out.
	Stalled bool `json:"stalled,omitempty"`
	// Behind is the time of the change that the stream had not followed, if that was the trouble.
	Behind time.Time `json:"behind,omitzero"`
}

// Drained is a time in which a node was cordoned, and had only the pods that a drain leaves.
type Drained struct {
	Node string `json:"node"`
	Period
}

// Length returns how long it is.
func (p Period) Length() time.Duration { return p.Until.Sub(p.From) }
