package history

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// Now returns the wall clock's time, which is the one clock that the suite and the agents share.
func Now() time.Time { return time.Now().UTC().Round(0) }

// Recorder builds a history while it happens. It is safe for concurrent use.
type Recorder struct {
	mu      sync.Mutex
	history History
	// saturatedSince is zero while the machine has a processor to spare.
	saturatedSince time.Time
	// diverted take the samples of some streams, in the history's place.
	diverted map[int]func(Sample)
}

// NewRecorder starts the history of a scenario.
func NewRecorder(scenario string, finalHold time.Duration) *Recorder {
	return &Recorder{
		history:  History{Scenario: scenario, Began: Now(), FinalHold: finalHold, Ending: Ending{Kind: Running}},
		diverted: map[int]func(Sample){},
	}
}

// AddStream starts a stream, and returns its index.
func (r *Recorder) AddStream(stream Stream) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history.Streams = append(r.history.Streams, stream)
	return len(r.history.Streams) - 1
}

// AddSample appends to a stream.
func (r *Recorder) AddSample(stream int, sample Sample) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if take := r.diverted[stream]; take != nil {
		take(sample)
		return
	}
	r.history.Streams[stream].Samples = append(r.history.Streams[stream].Samples, sample)
}

// Divert gives a stream's further samples to take, which may not use the recorder.
func (r *Recorder) Divert(stream int, take func(Sample)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.diverted[stream] = take
}

// SetStretches records what a stream's diverted samples came to.
func (r *Recorder) SetStretches(stream int, stretches []Stretch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history.Streams[stream].Stretches = stretches
}

// AddEvent stamps an event with the time, records it, and returns that time.
func (r *Recorder) AddEvent(event Event) time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	event.At = Now()
	r.history.Events = append(r.history.Events, event)
	return event.At
}

// AddClaim records a claim.
func (r *Recorder) AddClaim(claim Claim) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history.Claims = append(r.history.Claims, claim)
}

// EndClaims ends all the claims that stand.
func (r *Recorder) EndClaims(at time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history.Claims = slices.Clone(r.history.Claims) // snapshots share the old ones
	for i, claim := range r.history.Claims {
		r.history.Claims[i].Until = cmp.Or(claim.Until, at)
	}
}

// AddDeviations records what is known to be wrong with claims that are, or will be, made.
func (r *Recorder) AddDeviations(deviations ...Deviation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history.Deviations = append(r.history.Deviations, deviations...)
}

// AddObservation records an observation.
func (r *Recorder) AddObservation(observation Observation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history.Observations = append(r.history.Observations, observation)
}

// SetSaturated records whether, from a time on, the machine has had no processor to spare.
func (r *Recorder) SetSaturated(since time.Time, saturated bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch was := !r.saturatedSince.IsZero(); {
	case saturated && !was:
		r.saturatedSince = since
	case was && !saturated:
		r.history.Saturated = append(r.history.Saturated, Period{r.saturatedSince, since})
		r.saturatedSince = time.Time{}
	}
}

// Snapshot returns the history so far. Later recording does not change it.
func (r *Recorder) Snapshot() *History {
	r.mu.Lock()
	defer r.mu.Unlock()
	snapshot := r.history
	snapshot.Ended = Now()
	// Everything is append-only, so sharing what is already there is safe.
	snapshot.Streams = slices.Clone(snapshot.Streams)
	snapshot.Events = slices.Clip(snapshot.Events)
	snapshot.Claims = slices.Clip(snapshot.Claims)
	snapshot.Deviations = slices.Clip(snapshot.Deviations)
	if !r.saturatedSince.IsZero() {
		snapshot.Saturated = append(slices.Clip(snapshot.Saturated), Period{r.saturatedSince, snapshot.Ended})
	}
	return &snapshot
}
