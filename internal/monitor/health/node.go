package health

import (
	"cmp"
	"time"

	"github.com/netdrill/netdrill/internal/monitor/round"
)

// Node is what the API says of one.
type Node struct {
	Name string
	// Excuse is Joining, Draining, Down, Excluded or empty.
	Excuse State
	Ready  bool
}

// fault is something that has been wrong in each round that could tell.
type fault struct {
	since time.Time
	// proven means that it was seen to last for the tracker's patience.
	proven bool
	text   string
}

// extend returns the fault as it is once it has been seen from one time to another.
func (f fault) extend(seen period, text string, patience time.Duration) fault {
	f.since = cmp.Or(f.since, seen.from)
	f.proven = f.proven || seen.until.Sub(f.since) >= patience
	f.text = text
	return f
}

type period struct{ from, until time.Time }

// record is what the rounds so far have shown of a node.
type record struct {
	Node

	last        round.Result
	silentSince time.Time
	// passed is when each path last did.
	passed map[round.Path]time.Time
	faults map[round.Path]fault
	// unreachable has the watched Services.
	unreachable map[string]fault
}

func newRecord() *record {
	return &record{passed: map[round.Path]time.Time{}, faults: map[round.Path]fault{}, unreachable: map[string]fault{}}
}

// take adds a round's result. blamed has the paths on which a node that is wrong is itself at fault.
func (r *record) take(result round.Result, seen period, blamed map[round.Path]bool, patience time.Duration) {
	r.last = result
	if result.Silence == "" {
		r.silentSince = time.Time{}
	} else {
		r.silentSince = cmp.Or(r.silentSince, seen.from)
	}
	for path, reading := range result.Readings {
		switch {
		case reading.Standing == round.Passed:
			r.passed[path] = seen.until
			delete(r.faults, path)
		case reading.Standing == round.Missed && !r.faults[path].proven: // luck can end a round well on a node with one old rule
			delete(r.faults, path)
		case reading.Standing == round.Wrong && blamed[path] && !faultOfDNS(path, reading):
			r.faults[path] = r.faults[path].extend(seen, reading.Text, patience)
		}
		if reading.Standing >= round.Missed {
			delete(r.passed, path)
		}
	}
	r.takeWatched(result.Watched, seen, patience)
	if !r.Ready { // so that it has its full time to catch up when it returns
		clear(r.faults)
		clear(r.unreachable)
	}
}

func (r *record) takeWatched(watched map[string]round.Connections, seen period, patience time.Duration) {
	unreachable := map[string]fault{}
	for name, connections := range watched {
		if connections.Unreachable != "" {
			unreachable[name] = r.unreachable[name].extend(seen, connections.Unreachable, patience)
		}
	}
	r.unreachable = unreachable
}

// faultOfDNS reports whether a name server was reached and gave the wrong answer, which is no node's doing.
func faultOfDNS(path round.Path, reading round.Reading) bool {
	return path == round.DNS && reading.Standing == round.Wrong && reading.Answered
}

// status counts no pass from before fresh.
func (r *record) status(now, fresh time.Time) NodeStatus {
	status := r.measured(now, fresh)
	status.Name = r.Name
	// A node that is proven wrong has had its time to join.
	excused := r.Excuse != "" && (r.Excuse != Joining || status.State != Stale && status.State != Broken)
	if excused && status.State != Healthy {
		return NodeStatus{Name: r.Name, State: r.Excuse, Detail: status.Detail}
	}
	for name, f := range r.unreachable {
		if f.proven && r.Excuse != Draining {
			if status.Unreachable == nil {
				status.Unreachable = map[string]string{}
			}
			status.Unreachable[name] = f.text
		}
	}
	return status
}

func (r *record) measured(now, fresh time.Time) NodeStatus {
	for _, path := range round.Paths() {
		if f := r.faults[path]; f.proven {
			status := NodeStatus{State: Broken, Seconds: now.Sub(f.since).Seconds(), Detail: f.text}
			if path == round.Proxy {
				status.State = Stale
			}
			return status
		}
	}
	if r.last.Silence != "" {
		return NodeStatus{State: Silent, Seconds: now.Sub(r.silentSince).Seconds(), Detail: r.last.Silence}
	}
	for _, path := range round.Paths() {
		if f, faulty := r.faults[path]; faulty {
			return NodeStatus{State: Lagging, Detail: f.text}
		}
	}
	for _, path := range []round.Path{round.Proxy, round.DNS} {
		switch reading := r.last.Readings[path]; {
		case reading.Standing == round.Missed:
			return NodeStatus{State: Lagging, LatencySeconds: r.last.Latency.Seconds(), Detail: reading.Text}
		case r.passed[path].Before(fresh):
			return NodeStatus{State: Unknown, Detail: cmp.Or(reading.Text, "no recent round could judge it")}
		}
	}
	return NodeStatus{State: Healthy, LatencySeconds: r.last.Latency.Seconds()}
}
