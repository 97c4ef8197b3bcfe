package replay

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

// The situations that a step's claims are named after, and by which known deviations name them.
const (
	controlStays   = "the control Service is answered"
	controlFollows = "the control Service follows a change"
	newFlows       = "new flows are right"
	names          = "names resolve"
	healthChecks   = "health checks are right"
	connections    = "new connections"
	heldFlows      = "held flows"
	answered       = "are answered"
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
	return append(all, newFlows, names, healthChecks)
}

func situation(s *stream, expected model.Expectation) string {
	subject := map[bool]string{false: connections, true: heldFlows}[s.mayBeOld()]
	switch {
	case s.service == controlName:
		return controlStays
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

// claim is one of the history's, with the streams that it is about.
type claim struct {
	history.Claim

	situation string
	streams   []*stream
}

// outcome is a claim that has been decided. Its details are in the order of its streams.
type outcome struct {
	check.Finding

	situation string
	streams   []*stream
}

// claim claims that streams settle after a change: one claim for each situation, unless one is given for all. Those
// that a known deviation singles out get their own, so that it excuses no others.
func (p *play) claim(streams []*stream, c change, given string) (claims []claim) {
	state := p.state()
	for _, s := range streams {
		if held := p.hindrance(state, s.path); held.Reach() != script.Momentary {
			p.omit("traffic that depends on "+held.Node, "nothing is expected of it while "+held.Name+" is held")
			continue
		}
		p.substantial = p.substantial || s.service != controlName && (s.target.Route != model.ByName || serviceIn(state, s.target).Headless)
		p.withheld = p.withheld || serviceIn(state, s.target).Withholds(state.Pods)
		about := cmp.Or(given, situation(s, state.Expect(s.client, s.target)))
		p.followBackends(s, state, c.interim...)
		known := p.known(about, s.client.Vantage, append(p.traits(s), faultTraits(c.played, s.path)...))
		about += narrowing(known)
		i := slices.IndexFunc(claims, func(other claim) bool { return other.situation == about })
		if i < 0 {
			i, claims = len(claims), append(claims, claim{situation: about, Claim: history.Claim{
				Kind: history.Settles, Name: fmt.Sprintf("step %d: %s", p.number, about), Made: history.Now(),
				Cause: c.cause, Deadline: c.deadline, State: state, Transient: c.transient(state), Established: s.mayBeOld() && given != newFlows,
			}})
			if dns := p.cluster.Profile.Deadlines().DNS; s.target.Route == model.ByName && dns.Limit > c.deadline.Limit {
				claims[i].Deadline = dns
			}
		}
		p.addDeviations(claims[i].Name, known)
		claims[i].streams, claims[i].Streams = append(claims[i].streams, s), append(claims[i].Streams, s.index)
	}
	for _, made := range claims {
		p.claims = append(p.claims, made.Claim)
	}
	return claims
}

// endClaims ends all that stand.
func (p *play) endClaims(at time.Time) {
	for i := range p.claims {
		p.claims[i].Until = cmp.Or(p.claims[i].Until, at)
	}
}
