package during

import (
	"sync"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
)

// stream is one of a client's paths, from when it is started until it is replaced.
type stream struct {
	path

	// index is the stream's in the history.
	index int
	// resting means that it is an idle connection, and has been told to be silent.
	resting bool

	mu    sync.Mutex
	tally *check.Tally
	// backend is who last answered.
	backend history.Identity
}

// take judges a sample. wanted is given the port of the last answer.
func (s *stream) take(sample history.Sample, wanted func(history.Sample, uint16) check.Wanted) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tally.Add(sample, wanted(sample, s.backend.Port))
	if sample.Outcome == history.Answered {
		s.backend = sample.Backend
	}
}

// standing is how a stream is doing.
type standing struct {
	latest  history.Stretch
	backend history.Identity
}

func (s *stream) standing() standing {
	s.mu.Lock()
	defer s.mu.Unlock()
	return standing{s.tally.Latest(), s.backend}
}

// over reports whether it is a held stream that was cut, or that has long stopped working.
func (s *stream) over() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	latest := s.tally.Latest()
	return s.tally.Cut() || s.held() && s.backend.UID != "" && latest.Wrong > 0 && latest.Length() >= check.DeadAfter
}

func (s *stream) stretches() []history.Stretch {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tally.Stretches()
}

// rightFor reports whether the stream's last probes were right, for some time and up to another.
func (s standing) rightFor(length time.Duration, until time.Time) bool {
	return s.latest.Probes > 0 && s.latest.Wrong == 0 && s.latest.Length() >= length && s.latest.Until.After(until)
}
