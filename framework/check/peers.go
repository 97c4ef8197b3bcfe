package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// longestLead is how much longer than its peers a working path may take. All nodes get their turn at the processors, so
// load slows them alike, give or take a few seconds.
const longestLead = 20 * time.Second

// comparedWithPeers turns doubt into failure if the stream stayed wrong while a like one was right. Neither the machine's load
// nor a slow set-up explains that. alone has what each of the claim's streams showed by itself.
func (t trial) comparedWithPeers(doubt Detail, all []trial, alone []Detail) Detail {
	t.overload = overload{}
	failure := t.converges()
	if failure.Verdict != Fail || t.excuses(failure.Violation) {
		return doubt
	}
	from := failure.Wrong.From
	if t.claim.Kind != history.Baseline { // a baseline's limit is no deadline
		from = latest(from, t.due)
	}
	for i, peer := range all {
		together := failure.Wrong.Until.Sub(latest(from, peer.cause.Add(alone[i].Took)))
		if alone[i].Verdict == Pass && together >= longestLead && t.like(peer) && peer.isControlFor(failure) {
			failure.Text += fmt.Sprintf(", while like paths were right for %s", seconds(together))
			return failure
		}
	}
	return doubt
}

// isControlFor reports whether the stream, which passed, shows that load did not cause another's failure.
func (t trial) isControlFor(failure Detail) bool {
	hasDeadline := t.claim.Kind != history.Baseline && t.due.After(t.cause)
	// A client that keeps a backend which the change spares is right even if the change never arrives.
	spared := hasDeadline && t.keepsOneBackend() && lastMistake(t.mistakes()) < 0
	return len(t.misses()) == 0 && (!spared || failure.Violation == t.movedViolation())
}

// like reports whether another stream does the same thing, and has the same to follow, from or to another place.
func (t trial) like(other trial) bool {
	if kindOf(t.stream) != kindOf(other.stream) || t.expected.Serves() != other.expected.Serves() {
		return false
	}
	// After a change, a path that it asks nothing of is right even if the change never arrives.
	return t.claim.Kind == history.Baseline || sameOutcome(t.expected, other.expected)
}

// streamKind is all of a stream but where it is sent from and to.
type streamKind struct {
	vantage             model.Vantage
	route               model.Route
	service             string
	family              model.Family
	protocol, transport model.Protocol
	name                string
	held                bool
	size, burst         int
}

func kindOf(s history.Stream) streamKind {
	return streamKind{
		vantage: s.Client.Vantage, route: s.Target.Route, service: s.Target.Service, family: s.Target.Family(),
		protocol: s.Target.Protocol, transport: s.Target.Lookup.Transport, name: s.Target.Lookup.Name, held: s.Held, size: s.Size, burst: s.Burst,
	}
}

// sameOutcome reports whether two expectations name the same backends, records, status and way of failing.
func sameOutcome(a, b model.Expectation) bool {
	lacking := func(e model.Expectation) func(model.Backend) bool {
		return func(backend model.Backend) bool { return !hasBackend(e, backend) }
	}
	return !slices.ContainsFunc(a.Backends, lacking(b)) && !slices.ContainsFunc(b.Backends, lacking(a)) &&
		a.PartlyClosed == b.PartlyClosed && (a.Serves() || a.Absence == b.Absence) && a.Status == b.Status && slices.Equal(a.Records, b.Records)
}

func hasBackend(expected model.Expectation, backend model.Backend) bool {
	return slices.ContainsFunc(expected.Backends, func(b model.Backend) bool { return b.Pod.UID == backend.Pod.UID && b.Port == backend.Port })
}
