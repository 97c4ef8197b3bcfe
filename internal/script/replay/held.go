package replay

import (
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

// This file opens the flows, connections and transfers that follow a path's first proof, and ends them.

const (
	// bulkPiece is many segments long, and larger than a new connection's window.
	bulkPiece = 128 << 10
	// bulkStalled is when a piece counts as lost.
	bulkStalled = 3 * time.Second
	// bulkInterval keeps a few transfers from taking the machine's processors.
	bulkInterval = 100 * time.Millisecond
)

// limited returns the shortest interval that a stream may have, from some interval on.
func (s *stream) limited(interval time.Duration) time.Duration {
	if s.manner == bulk {
		return max(interval, bulkInterval)
	}
	return interval
}

// proven returns the streams that passed and go on. It marks the others that have no more to show.
func proven(outcomes []outcome) (streams []*stream) {
	for _, o := range outcomes {
		for i, detail := range o.Details {
			s := o.streams[i]
			s.spent = s.spent || s.gone || s.manner != fresh && detail.Verdict != check.Pass
			if !s.spent && detail.Verdict == check.Pass {
				streams = append(streams, s)
			}
		}
	}
	return streams
}

// hold starts a flow or a connection on each path that has proven right and has none, and claims that those are right too.
// They start no sooner because a proxy that works at the socket routes one only as it is opened. Sparing, it starts one
// for each place.
func (p *play) hold(proven []*stream, sparing bool) ([]claim, error) {
	now := history.Now()
	state := p.state()
	opened := map[string][]*stream{}
	places := map[place]bool{}
	for _, s := range proven {
		if s.manner != fresh || s.service == controlName || s.target.Route == model.ByName || s.target.Route == model.ByHealthCheck || sparing && places[s.place] {
			continue
		}
		places[s.place] = true
		for situation, how := range p.lacking(state, s) {
			started, err := p.open(s.route, how)
			if err != nil {
				return nil, err
			}
			started.spent = how == bulk
			p.filled[s.path] = p.filled[s.path] || how == bulk
			opened[situation] = append(opened[situation], started)
		}
	}
	opening := change{cause: history.Moment{What: "opening them", Began: now, At: now}, deadline: p.cluster.Profile.Deadlines().Programming}
	var claims []claim
	for _, situation := range []string{newFlows, openedConnections, bulkTransfers} {
		claims = append(claims, p.claim(opened[situation], opening, situation)...)
	}
	return claims, nil
}

// lacking returns what else should be sent on a stream's path, by the situations that claim it.
func (p *play) lacking(state model.State, s *stream) map[string]manner {
	lacking := map[string]manner{}
	if s.target.Protocol == model.UDP {
		if !p.probing(s.path, held) {
			lacking[newFlows] = held
		}
		return lacking
	}
	if expected := state.Expect(s.client, s.target); !expected.Serves() || expected.PartlyClosed {
		return nil
	}
	if !p.probing(s.path, held) {
		lacking[openedConnections] = held
	}
	// Among them, these cross between nodes and enter by each.
	crosses := s.client.Vantage == model.InPod && s.place.kind == atClusterIP || s.client.Vantage == model.Outside && s.place.kind == atNodePort
	if crosses && p.pace == replayPace && !p.filled[s.path] {
		lacking[bulkTransfers] = bulk
	}
	return lacking
}

// releaseConnections ends those that a change may cut. Nothing is claimed of them from its start on.
func (p *play) releaseConnections(c change) {
	h := p.drill.Recorder.Snapshot()
	final := p.state()
	states := append(slices.Clip(c.interim), final)
	p.stop(func(s *stream) bool {
		if !s.isConnection() {
			return false
		}
		backend := h.Streams[s.index].FirstBackend()
		ends := func(state model.State) bool {
			return !c.before.KeepsConnection(state, s.client, s.target, backend.UID, backend.Port)
		}
		// A fault that is injected and healed in one step is not held at its end.
		crossed := slices.ContainsFunc(c.played.Faults(), func(f script.Fault) bool {
			return f.Reach() >= fault.ItsProxy && (s.through(f.Node) || backend.Node == f.Node && f.Reach() >= fault.ItsPods)
		})
		return crossed || p.blockingFault(final, s.path).Reach() != fault.Momentary || slices.ContainsFunc(states, ends)
	})
}
