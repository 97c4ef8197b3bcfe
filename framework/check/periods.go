package check

import (
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// periods is a set of times.
type periods []history.Period

// merged returns the same times in order, without overlaps.
func (ps periods) merged() (merged periods) {
	for _, p := range slices.SortedFunc(slices.Values(ps), func(a, b history.Period) int { return a.From.Compare(b.From) }) {
		if n := len(merged); n > 0 && !p.From.After(merged[n-1].Until) {
			merged[n-1].Until = latest(merged[n-1].Until, p.Until)
		} else {
			merged = append(merged, p)
		}
	}
	return merged
}

func (ps periods) length() (total time.Duration) {
	for _, p := range ps.merged() {
		total += p.Length()
	}
	return total
}

// gapsIn returns the parts of a period that the set lacks.
func (ps periods) gapsIn(whole history.Period) (gaps periods) {
	from := whole.From
	for _, p := range append(ps.merged(), history.Period{From: whole.Until}) {
		if until := earliest(p.From, whole.Until); until.After(from) {
			gaps = append(gaps, history.Period{From: from, Until: until})
		}
		from = latest(from, p.Until)
	}
	return gaps
}

func (ps periods) touch(other history.Period) bool {
	return slices.ContainsFunc(ps, func(p history.Period) bool { return !p.From.After(other.Until) && !other.From.After(p.Until) })
}
