package explore

import "time"

// What the work after a search costs on two cores.
const (
	// confirming is for one finding's replay.
	confirming = 30 * time.Second
	// clearing is for the first try of one suspect.
	clearing = 10 * time.Second
	// closing is for the proof that a plain Service still works.
	closing = 25 * time.Second
)

// schedule divides an exploration's time between searching, shrinking and confirming. The more there is to follow up, the
// sooner the search ends.
type schedule struct {
	began time.Time
	whole time.Duration
}

// confirmingEnds is when no further finding is begun, unless the verdict depends on it.
func (s schedule) confirmingEnds() time.Time { return s.began.Add(s.whole - closing - confirming/2) }

// shrinkingEnds is when each lead is left as small as it has become, given how many new bugs there seem to be.
func (s schedule) shrinkingEnds(news int) time.Time {
	return s.began.Add(s.whole - closing - min(time.Duration(news+1)*confirming, s.whole/5))
}

// searchEnds leaves the search at least half the time.
func (s schedule) searchEnds(news, suspects int) time.Time {
	shrinking := s.whole/10 + time.Duration(news)*confirming + time.Duration(suspects)*clearing
	return s.began.Add(max(s.shrinkingEnds(news).Sub(s.began)-shrinking, s.whole/2))
}
