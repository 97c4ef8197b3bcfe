package run

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// forecast follows a run's scenarios, and says how far it is and about how long is left. It assumes nothing of how
// they are scheduled, but that the gentle ones and the disruptive ones take turns. It is safe for concurrent use.
type forecast struct {
	mu sync.Mutex
	// unfinished has an entry for each batch in each repeat, in the order of the repeats.
	unfinished []*turn
	// ended and total count scenarios.
	ended int
	total int
	paces map[lane]*pace
}

// turn is one playing of a batch.
type turn struct {
	batch

	// open has the ids of the scenarios that have no verdict yet.
	open []string
	// began is zero while it waits.
	began time.Time
}

// pace is what has been seen of one kind of scenario.
type pace struct {
	// expected and took are sums over those that have ended.
	expected time.Duration
	took     time.Duration
	// playing is how many have been playing since changed.
	playing int
	changed time.Time
	// busy is the time in which any was playing, and played the sum of their times in it.
	busy   time.Duration
	played time.Duration
}

// count notes that more scenarios are playing from now on, or fewer.
func (p *pace) count(more int, now time.Time) {
	if p.playing > 0 {
		elapsed := now.Sub(p.changed)
		p.busy += elapsed
		p.played += time.Duration(p.playing) * elapsed
	}
	p.playing += more
	p.changed = now
}

// atOnce returns how many have played at once, on average.
func (p *pace) atOnce() float64 {
	if p.busy == 0 {
		return 1
	}
	return float64(p.played) / float64(p.busy)
}

func newForecast(batches []batch, repeats int) *forecast {
	// Starting from some time at the recorded pace keeps the first scenario from swaying the estimate.
	const assumed = 30 * time.Second
	f := &forecast{paces: map[lane]*pace{}}
	for _, kind := range lanes {
		f.paces[kind] = &pace{expected: assumed, took: assumed}
	}
	for _, scenarios := range slices.Repeat(batches, repeats) {
		f.unfinished = append(f.unfinished, &turn{batch: scenarios, open: IDs(scenarios)})
		f.total += len(scenarios)
	}
	return f
}

// next returns the place of a scenario's first unfinished turn, or -1 for one that a program has added to the run.
func (f *forecast) next(id string) int {
	return slices.IndexFunc(f.unfinished, func(t *turn) bool { return slices.Contains(t.open, id) })
}

func (f *forecast) begin(id string, now time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	i := f.next(id)
	if i < 0 || !f.unfinished[i].began.IsZero() {
		return
	}
	begun := f.unfinished[i]
	begun.began = now
	f.paces[begun.lane()].count(1, now)
}

// end notes that a scenario has its verdict, and returns how far the run is, or "" if there is nothing to tell.
func (f *forecast) end(id string, now time.Time) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	i := f.next(id)
	if i < 0 || f.total == 1 {
		return ""
	}
	f.ended++
	line := fmt.Sprintf("%d of %d", f.ended, f.total)
	ended := f.unfinished[i]
	ended.open = slices.DeleteFunc(ended.open, func(open string) bool { return open == id })
	if len(ended.open) > 0 {
		return line
	}
	f.unfinished = slices.Delete(f.unfinished, i, i+1)
	if ended.began.IsZero() {
		return line
	}
	seen := f.paces[ended.lane()]
	seen.count(-1, now)
	seen.expected += ended.expectedDuration()
	seen.took += now.Sub(ended.began)
	if len(f.unfinished) == 0 {
		return line
	}
	return fmt.Sprintf("%s, about %s left", line, roughly(f.left(now)))
}

func (f *forecast) left(now time.Time) time.Duration {
	left := map[lane]time.Duration{}
	for kind, seen := range f.paces {
		var sum, longest time.Duration
		for _, t := range f.unfinished {
			if t.lane() != kind {
				continue
			}
			own := time.Duration(float64(t.expectedDuration()) * float64(seen.took) / float64(seen.expected))
			if !t.began.IsZero() {
				own = max(own-now.Sub(t.began), 0)
			}
			sum += own
			longest = max(longest, own)
		}
		left[kind] = max(time.Duration(float64(sum)/seen.atOnce()), longest)
	}
	return max(left[gentleLane], left[backgroundLane]) + left[aloneLane]
}

// roughly words a duration no more exactly than an estimate deserves.
func roughly(d time.Duration) string {
	const step = 10 * time.Second
	if d < 90*time.Second {
		return fmt.Sprintf("%.0fs", max(d.Round(step), step).Seconds())
	}
	return fmt.Sprintf("%.0fm", d.Round(time.Minute).Minutes())
}
