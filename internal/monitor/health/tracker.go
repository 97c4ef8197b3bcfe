// Package health turns the monitor's rounds into the state of each node, and of what all nodes depend on. It reads no clock.
package health

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/netdrill/netdrill/internal/monitor/round"
)

// freshRounds is for how many rounds a pass counts, if those after it prove nothing.
const freshRounds = 3

// Tracker follows the rounds. It is safe for concurrent use.
type Tracker struct {
	// patience is how long something must be seen to be wrong before it is named.
	patience time.Duration

	mu      sync.Mutex
	nodes   map[string]*record
	stalls  map[Part]fault
	watched []WatchedStatus
	rounds  int
	length  time.Duration
	// ended is when the last round did, or else when tracking began.
	ended time.Time
}

// NewTracker returns a tracker that knows nothing yet.
func NewTracker(now time.Time, patience time.Duration) *Tracker {
	return &Tracker{patience: patience, nodes: map[string]*record{}, stalls: map[Part]fault{}, ended: now}
}

// SetNodes says which nodes there are. It returns the names of those that have gone.
func (t *Tracker) SetNodes(nodes []Node) (gone []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	present := make(map[string]*record, len(nodes))
	for _, node := range nodes {
		r, known := t.nodes[node.Name]
		if !known {
			r = newRecord()
		}
		r.Node = node
		present[node.Name] = r
		delete(t.nodes, node.Name)
	}
	gone = slices.Collect(maps.Keys(t.nodes))
	t.nodes = present
	return gone
}

// Round is one that has ended.
type Round struct {
	// Began is when the nodes could first have known of the change, or else when it was attempted.
	Began, Ended time.Time
	Length       time.Duration
	// Stopped is the part that kept the canary from moving, if one did, and Why says how.
	Stopped Part
	Why     string
	// APIRecovering means that the API server failed a short while ago. Its clients may not have come back to it yet.
	APIRecovering bool
	// Results are by node.
	Results map[string]round.Result
	Watched []WatchedStatus
}

// Finish takes a round's results.
func (t *Tracker) Finish(r Round) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rounds++
	t.length = r.Length
	t.ended = r.Ended
	t.watched = r.Watched

	for _, part := range []Part{Backends, API, Endpoints} {
		t.setStall(part, part == r.Stopped, r.Why, r)
	}
	blamed := map[round.Path]bool{}
	for path, part := range map[round.Path]Part{round.Proxy: Proxies, round.PodNetwork: PodNetwork, round.DNS: DNS} {
		c := takeCensus(path, r.Results)
		blamed[path] = c.hasControl() && !r.APIRecovering
		if c.judged > 0 || r.Stopped != "" {
			t.setStall(part, c.shared(), c.text, r)
		}
	}
	for name, result := range r.Results {
		if node, known := t.nodes[name]; known {
			node.take(result, period{r.Began, r.Ended}, blamed, t.patience)
		}
	}
}

func (t *Tracker) setStall(part Part, stalled bool, text string, r Round) {
	if !stalled {
		delete(t.stalls, part)
		return
	}
	stall := t.stalls[part].extend(period{r.Began, r.Ended}, text, t.patience)
	// That the monitor cannot make its change shows nothing of how changes are followed.
	stall.proven = stall.proven && !r.APIRecovering && part != Backends && part != API
	t.stalls[part] = stall
}

// StaleAt returns when a node that is behind will be stale, unless it catches up. It returns false for any other node.
func (t *Tracker) StaleAt(name string) (time.Time, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f, behind := t.proxyFault(name)
	return f.since.Add(t.patience), behind && !f.proven
}

// Glance takes a result from part of a round, which can only prove a node stale that was behind already. Its peers were
// its control in the round before.
func (t *Tracker) Glance(name string, result round.Result, until time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f, behind := t.proxyFault(name)
	if reading := result.Readings[round.Proxy]; behind && reading.Standing == round.Wrong {
		t.nodes[name].faults[round.Proxy] = f.extend(period{until: until}, reading.Text, t.patience)
	}
}

func (t *Tracker) proxyFault(name string) (f fault, behind bool) {
	if node, known := t.nodes[name]; known {
		f, behind = node.faults[round.Proxy]
	}
	return f, behind
}

// Status returns how things stand at a time.
func (t *Tracker) Status(now time.Time) Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	status := Status{
		SchemaVersion: SchemaVersion, Rounds: t.rounds, RoundSeconds: t.length.Seconds(), AgeSeconds: now.Sub(t.ended).Seconds(),
		Stalls: []Stall{}, Nodes: make([]NodeStatus, 0, len(t.nodes)), Watched: append([]WatchedStatus{}, t.watched...),
	}
	for _, part := range Parts() {
		if f, stalled := t.stalls[part]; stalled {
			status.Stalls = append(status.Stalls, Stall{Part: part, Seconds: now.Sub(f.since).Seconds(), Detail: f.text, Proven: f.proven})
		}
	}
	fresh := now.Add(-freshRounds * t.length)
	for _, name := range slices.Sorted(maps.Keys(t.nodes)) {
		status.Nodes = append(status.Nodes, t.nodes[name].status(now, fresh))
	}
	status.Verdict = status.conclude()
	return status
}
