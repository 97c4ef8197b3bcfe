package probe

import (
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

const (
	// clockTolerance is how far an agent's clock may seem to be from ours, beyond the time that asking took.
	clockTolerance = 50 * time.Millisecond
	// A clock is read several times, as only the quickest reading is kept.
	clockReadings = 5
	// slowestReading bounds the error of every time that the agent reports.
	slowestReading = 500 * time.Millisecond
)

// reading is what an agent's clock showed at some time between two readings of ours.
type reading struct{ asked, theirs, answered time.Time }

func (r reading) took() time.Duration { return r.answered.Sub(r.asked) }

func (r reading) agrees() bool {
	return !r.theirs.Before(r.asked.Add(-clockTolerance)) && !r.theirs.After(r.answered.Add(clockTolerance))
}

// clockOffset returns what to add to an agent's times. It errs late, by the way back from the agent: changes in the
// API reach the history that much late too, and no probe may seem to have met a change before it was made.
func clockOffset(read func() (time.Time, error)) (time.Duration, error) {
	var best reading
	for i := range clockReadings {
		asked := history.Now()
		theirs, err := read()
		if err != nil {
			return 0, fmt.Errorf("read its clock: %w", err)
		}
		if r := (reading{asked, theirs, history.Now()}); i == 0 || r.took() < best.took() {
			best = r
		}
	}
	if best.took() > slowestReading {
		return 0, fmt.Errorf("it takes %s to answer, so its clock cannot be read well enough to measure by", best.took().Round(time.Millisecond))
	}
	return best.answered.Sub(best.theirs), nil
}
