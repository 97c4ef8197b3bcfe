package replay

import (
	"context"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

// stream is a route that is being probed.
type stream struct {
	route

	held     bool
	index    int
	interval time.Duration
	// gone means that its Service no longer has the address, and spent that it ends with this step.
	gone, spent bool
	// alive are the backends that a flow may stay with, and lost the traits that it has from those that just left them.
	alive []model.Backend
	lost  []string
	// outlived means that a flow's address has been taken away and given back, within one step.
	outlived bool
}

// mayBeOld reports whether a probe may belong to an earlier flow. One for another node's UDP port may, although it has
// a fresh source port: its own node masquerades pods from random ones, and forgets which at each of kube-proxy's
// clean-ups (kubernetes#49881), while the other node remembers.
func (s *stream) mayBeOld() bool {
	return s.held || s.target.Protocol == model.UDP && s.target.Relayed(s.client)
}

func (p *play) open(r route, held bool) (*stream, error) {
	options := []probe.Option{probe.Every(p.pace.fastest)}
	if held {
		options = append(options, probe.Held())
	}
	index, err := p.drill.Prober.StartOne(r.sender, r.target, options...)
	s := &stream{route: r, held: held, index: index, interval: p.pace.fastest}
	if err == nil {
		p.streams = append(p.streams, s)
	}
	return s, err
}

func (p *play) stop(those func(*stream) bool) {
	p.streams = slices.DeleteFunc(p.streams, func(s *stream) bool {
		if those(s) {
			p.drill.Prober.Stop(s.index)
		}
		return those(s)
	})
}

// reconcile leaves a stream of new connections on each route that the model can judge, and on each that has just gone.
func (p *play) reconcile() error {
	state := p.state()
	routes := p.routes(state)
	for _, s := range p.streams {
		s.gone = !slices.ContainsFunc(routes, func(r route) bool { return r.path == s.path })
	}
	p.stop(func(s *stream) bool {
		handedOver := slices.ContainsFunc(routes, func(r route) bool {
			return r.target.Route != model.ByName && r.target.AddrPort() == s.target.AddrPort() && r.target.Protocol.Transport() == s.target.Protocol.Transport()
		})
		// The model says nothing of a health check that is gone, nor of a name in a family that its Service has left.
		unasked := s.target.Route == model.ByHealthCheck || s.target.Route == model.ByName && serviceIn(state, s.target).Name != ""
		return state.Unknown(s.client, s.target) != "" || s.gone && (handedOver || unasked)
	})
	for _, r := range routes {
		if serviceIn(state, r.target).Uneven {
			p.omit("how "+r.service.String()+" shares its traffic", "it may prefer some of its backends")
		}
		if why := state.Unknown(r.client, r.target); why != "" {
			p.omit(r.place.String(), why)
		} else if !p.muted[r.path] && !p.probing(r.path, false) {
			if _, err := p.open(r, false); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *play) probing(on path, held bool) bool {
	return slices.ContainsFunc(p.streams, func(s *stream) bool { return s.path == on && s.held == held && !s.spent })
}

// judgeTraffic claims that all traffic follows a change, and waits for the probes from some time on to decide that.
func (p *play) judgeTraffic(ctx context.Context, c change, since time.Time) ([]outcome, error) {
	if p.senders == nil {
		if err := p.findSenders(ctx); err != nil {
			return nil, err
		}
	}
	if err := p.reconcile(); err != nil {
		return nil, err
	}
	streams := p.streams
	if p.pace == searchPace { // which has just proven the control
		streams = slices.DeleteFunc(slices.Clone(streams), func(s *stream) bool { return s.service == controlName })
	}
	return p.await(ctx, p.claim(streams, c, ""), since), nil
}

// openFlows starts a flow on each UDP path that has proven right and has none, and claims that those are right too. They
// start no sooner because a proxy that works at the socket routes a flow only as it is opened.
func (p *play) openFlows(outcomes []outcome) ([]claim, error) {
	var proven []*stream
	for _, o := range outcomes {
		for i, detail := range o.Details {
			s := o.streams[i]
			s.spent = s.spent || s.gone || s.held && detail.Verdict != check.Pass
			if !s.spent && detail.Verdict == check.Pass {
				proven = append(proven, s)
			}
		}
	}
	now := history.Now()
	var flows []*stream
	for _, s := range proven {
		if s.target.Protocol == model.UDP && !p.probing(s.path, true) {
			flow, err := p.open(s.route, true)
			if err != nil {
				return nil, err
			}
			flows = append(flows, flow)
		}
	}
	opening := change{cause: history.Moment{What: "opening them", Began: now, At: now}, deadline: p.cluster.Profile.Deadlines().Programming}
	return p.claim(flows, opening, newFlows), nil
}
