// Package clock compares another machine's clock with this one's.
package clock

import (
	"fmt"
	"time"
)

const (
	// tolerance is how far a clock may seem to be from ours, beyond the time that asking took.
	tolerance = 50 * time.Millisecond
	// A clock is read several times, as only the quickest reading is kept.
	readings = 5
	// SlowestReading bounds the error of an offset.
	SlowestReading = 500 * time.Millisecond
)

// Reading is what the other clock showed at some time between two readings of ours.
type Reading struct{ Asked, Theirs, Answered time.Time }

func (r Reading) took() time.Duration { return r.Answered.Sub(r.Asked) }

// Agrees reports whether the two clocks could be the same.
func (r Reading) Agrees() bool {
	return !r.Theirs.Before(r.Asked.Add(-tolerance)) && !r.Theirs.After(r.Answered.Add(tolerance))
}

// Offset returns what to add to the other clock's times. It errs late, by the way back from there: other news from that
// machine comes as late, and nothing may seem to have happened before its cause.
func Offset(read func() (time.Time, error)) (time.Duration, error) {
	var best Reading
	for i := range readings {
		asked := time.Now()
		theirs, err := read()
		if err != nil {
			return 0, fmt.Errorf("read its clock: %w", err)
		}
		if r := (Reading{asked, theirs, time.Now()}); i == 0 || r.took() < best.took() {
			best = r
		}
	}
	if best.took() > SlowestReading {
		return 0, fmt.Errorf("it takes %s to answer, so its clock cannot be read well enough to measure by", best.took().Round(time.Millisecond))
	}
	return best.Answered.Round(0).Sub(best.Theirs), nil
}
