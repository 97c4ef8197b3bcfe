// Package history holds all that happened in one scenario, on one clock: probes, API events, actions, faults, and the
// claims that the scenario made about them. A history alone decides the verdict, so a saved one can be judged again.
package history

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/model"
)

// History is one run of one scenario.
type History struct {
	Scenario string    `json:"scenario"`
	Began    time.Time `json:"began"`
	Ended    time.Time `json:"ended"` // when probing stopped
	Ending   Ending    `json:"ending"`
	// CleanUpError is set if, afterwards, a fault turned out not to have held or could not be healed.
	CleanUpError string `json:"cleanUpError,omitempty"`
	// FinalHold is how long the last state must be seen to hold: long enough for the proxy's periodic sync to run.
	FinalHold time.Duration `json:"finalHold"`
	Streams   []Stream      `json:"streams"`
	Events    []Event       `json:"events"`
	Claims    []Claim       `json:"claims"`
	// Saturated is when the machine that runs the cluster had no processor to spare, in order.
	Saturated []Period `json:"saturated,omitempty"`
	// Observations are recorded for the reader, and are not judged.
	Observations []Observation `json:"observations,omitempty"`
	// Deviations are what the profile knew to be wrong with this scenario on this cluster.
	Deviations []Deviation `json:"deviations,omitempty"`
	// Diagnoses are what the cluster showed, just after a claim failed, about why.
	Diagnoses []Diagnosis `json:"diagnoses,omitempty"`
}

// Period is a stretch of time.
type Period struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

// Observation is one cell of a table that the reports show. Several scenarios may fill one table.
type Observation struct {
	Table  string `json:"table"`
	Row    string `json:"row"`
	Column string `json:"column"`
	Text   string `json:"text"`
	// Seconds is the time that Text gives, if it gives one.
	Seconds *float64 `json:"seconds,omitempty"`
	// Point, if it is set, is plotted. Each column is a line.
	Point *Point `json:"point,omitempty"`
}

// Point is a value at some size of the cluster.
type Point struct {
	Size  int     `json:"size"`
	Value float64 `json:"value"`
}

// Diagnosis places a failure.
type Diagnosis struct {
	Layer    string `json:"layer"`
	Where    string `json:"where"`
	Evidence string `json:"evidence"`
	// Culprit is the rule, setting or process that the evidence singles out, if it does.
	Culprit string `json:"culprit,omitempty"`
	// Next is a command that shows more, on a cluster that was kept.
	Next string `json:"next,omitempty"`
}

func (d Diagnosis) String() string {
	return fmt.Sprintf("%s (%s): %s", d.Layer, d.Where, d.Evidence)
}

// Deviation is a known way in which one claim fails.
type Deviation struct {
	Claim      string   `json:"claim"`
	Violations []string `json:"violations"`
	// Clients, if any are named, are the only ones that may show it.
	Clients []model.Vantage `json:"clients,omitempty"`
	// Lasts, if it is set, is the most time from a client's first wrong probe to its last.
	Lasts time.Duration `json:"lasts,omitempty"`
	Link  string        `json:"link"`
	// Intermittent means that it does not fail every time, so a pass is no surprise.
	Intermittent bool `json:"intermittent,omitempty"`
	// Blocks means that it is recognised, but not excused.
	Blocks bool `json:"blocks,omitempty"`
}

// Covers reports whether a client of the given kind may show the deviation.
func (d Deviation) Covers(client model.Vantage) bool {
	return len(d.Clients) == 0 || slices.Contains(d.Clients, client)
}

// Ending says how the scenario's own code ended. Its claims are judged whatever it says.
type Ending struct {
	Kind   EndingKind `json:"kind"`
	Reason string     `json:"reason,omitempty"`
	// Claim names the claim that stopped it, if one did. Reason is then how that stood at the time.
	Claim string `json:"claim,omitempty"`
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

// Stream is one client probing one target: at its interval on average, unless it has been slowed down.
type Stream struct {
	Client   model.Client  `json:"client"`
	Target   model.Target  `json:"target"`
	Interval time.Duration `json:"interval"`
	Timeout  time.Duration `json:"timeout"`
	// Held means one TCP connection or UDP flow throughout, and not a new one for each probe.
	Held bool `json:"held,omitempty"`
	// Size is that of each request and reply, if it was chosen.
	Size int `json:"size,omitempty"`
	// Burst is how many probes start together at each interval, if it is more than one.
	Burst int `json:"burst,omitempty"`
	// AnySender means that a UDP reply need not come from the address that was asked.
	AnySender bool     `json:"anySender,omitempty"`
	Samples   []Sample `json:"samples"` // in the order in which they started

	// A stream that is watched for long has a kind, and after its baseline it has stretches in place of samples.
	Kind      Traffic   `json:"kind,omitempty"`
	Stretches []Stretch `json:"stretches,omitempty"`
}

func (s Stream) String() string {
	text := s.Client.String() + " → " + s.Target.String()
	if s.Held {
		text += ", held"
	}
	if s.Size > 0 {
		text += fmt.Sprintf(", %d bytes", s.Size)
	}
	if s.Burst > 0 {
		text += fmt.Sprintf(", %d at once", s.Burst)
	}
	return text
}

// FirstBackend returns the first that answered, or the zero one.
func (s Stream) FirstBackend() Identity {
	if i := slices.IndexFunc(s.Samples, func(sample Sample) bool { return sample.Outcome == Answered }); i >= 0 {
		return s.Samples[i].Backend
	}
	return Identity{}
}

// Via names what decides where the stream's probes go: a node, for its proxy, or a balancer. A look-up depends on both the
// client's node and the server, and one stream cannot tell which is at fault, so it names both.
func (s Stream) Via() string {
	if s.Target.Route == model.ByName {
		return s.Client.Node + " to " + model.DNSAt(s.Target.Lookup.Server.Addr())
	}
	return cmp.Or(s.Target.Ingress(s.Client), "the balancer")
}
