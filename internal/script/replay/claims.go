package replay

import (
	"cmp"
	"slices"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// The situations that a step's claims are named after, and by which known deviations name them.
const (
	controlStays      = "the control Service is answered"
	controlFollows    = "the control Service follows a change"
	newFlows          = "new flows are right"
	openedConnections = "opened connections are answered"
	heldConnections   = "held connections stay open"
	bulkTransfers     = "bulk transfers are answered"
	names             = "names resolve"
	reverseNames      = "addresses have their names"
	headlessTraffic   = "headless Services are answered"
	healthChecks      = "health checks are right"
	connections       = "new connections"
	heldFlows         = "held flows"
	answered          = "are answered"
)

var absences = []struct {
	absence model.Absence
	text    string
}{{model.Rejected, "are refused"}, {model.Dropped, "are dropped"}, {model.Closed, "find no listener"}, {model.Unrouted, "lead nowhere"}}

// Situations returns all that may be claimed of a script's own traffic.
func Situations() (all []string) {
	for _, subject := range []string{connections, heldFlows} {
		all = append(all, subject+" "+answered)
		for _, a := range absences {
			all = append(all, subject+" "+a.text)
		}
	}
	return append(all, newFlows, openedConnections, heldConnections, bulkTransfers, names, reverseNames, headlessTraffic, healthChecks)
}

func situation(s *stream, expected model.Expectation) string {
	subject := connections
	if s.mayBeOld() {
		subject = heldFlows
	}
	switch {
	case s.service == controlName:
		return controlStays
	case s.isConnection():
		return heldConnections
	case s.target.Route == model.ByName && s.target.Protocol != "":
		return headlessTraffic
	case s.target.Route == model.ByName:
		return names
	case s.target.Route == model.ByHealthCheck:
		return healthChecks
	}
	for _, a := range absences {
		if len(expected.Backends) == 0 && expected.Absence == a.absence {
			return subject + " " + a.text
		}
	}
	return subject + " " + answered
}

// topic is what one of a step's claims is about.
type topic struct {
	situation string
	// narrowing tells apart the traffic that has different known deviations. It is mostly empty.
	narrowing string
}

func (t topic) title() string { return t.situation + t.narrowing }

// claim is one of the history's, with the streams that it is about.
type claim struct {
	history.Claim
	topic
	streams []*stream
}

// outcome is a claim that has been decided. Its details are in the order of its streams.
type outcome struct {
	check.Finding
	topic
	streams []*stream
}

// claim claims that streams settle after a change: one claim for each situation, unless one is given for all. Streams
// that a known deviation singles out get their own, so that it excuses no others.
func (p *play) claim(streams []*stream, c change, given string) []claim {
	state := p.state()
	var claims []claim
	for _, s := range streams {
		if blocking := p.blockingFault(state, s.path); blocking.Reach() != fault.Momentary {
			p.omit("traffic that depends on "+cmp.Or(blocking.Node, "the controller manager"), "nothing is expected of it while "+blocking.Name+" is held")
			continue
		}
		service := serviceIn(state, s.target)
		p.substantial = p.substantial || s.service != controlName && (s.target.Route != model.ByName || onlyAName(service))
		expected := state.Expect(s.client, s.target)
		p.withheld = p.withheld || service.Withholds(state.Pods) || expected.Forbidden && p.policed
		p.followBackends(s, state, c.interim...)

		about := topic{situation: cmp.Or(given, situation(s, expected))}
		known := p.known(about.situation, s.client.Vantage, append(p.traits(s), faultTraits(c.played, s.path)...))
		about.narrowing = narrowing(known)
		i := slices.IndexFunc(claims, func(other claim) bool { return other.topic == about })
		if i < 0 {
			i = len(claims)
			claims = append(claims, p.newClaim(about, s, c, state))
		}
		claims[i].streams = append(claims[i].streams, s)
		claims[i].Streams = append(claims[i].Streams, s.index)
		p.addDeviations(claims[i].Name, known)
	}
	for _, made := range claims {
		p.drill.Recorder.AddClaim(made.Claim)
	}
	p.judged = append(p.judged, claims...)
	return claims
}

// newClaim returns a claim for streams that are like one, and that has none yet.
func (p *play) newClaim(about topic, like *stream, c change, state model.State) claim {
	if like.target.Route == model.ByName {
		c.allow(p.cluster.Profile.Deadlines().DNS)
	}
	return claim{topic: about, Claim: history.Claim{
		Kind:        history.Settles,
		Name:        p.stage + ": " + about.title(),
		Made:        history.Now(),
		Cause:       c.cause,
		Deadline:    c.deadline,
		State:       state,
		Transient:   c.transient(state),
		Established: like.mayBeOld() && about.situation != newFlows,
		Connected:   about.situation == heldConnections,
	}}
}
