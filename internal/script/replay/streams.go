package replay

import (
	"context"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

// manner is how a stream uses its route.
type manner int

const (
	// fresh makes a new connection, or uses a new source port, for each probe.
	fresh manner = iota
	// held keeps one UDP flow or TCP connection.
	held
	// bulk keeps one TCP connection, and fills it.
	bulk
)

// stream is a route that is being probed.
type stream struct {
	route

	manner   manner
	index    int
	interval time.Duration
	// spent means that it ends with this step.
	spent bool
	// alive are the backends that a flow may stay with, and lost the traits that it has from those that just left them.
	alive []model.Backend
	lost  []string
	// outlived means that a flow's address has been taken away and given back, within one step.
	outlived bool
}

func (s *stream) isFlow() bool { return s.manner == held && s.target.Protocol == model.UDP }

func (s *stream) isConnection() bool { return s.manner == held && s.target.Protocol == model.TCP }

// mayBeOld reports whether a probe may belong to an earlier flow. One for another node's UDP port may, although it has
// a fresh source port: its own node masquerades pods from random ones, and forgets which at each of kube-proxy's
// clean-ups (kubernetes#49881), while the other node remembers.
func (s *stream) mayBeOld() bool {
	return s.isFlow() || s.target.Protocol == model.UDP && s.target.Relayed(s.client)
}

func (p *play) open(r route, how manner) (*stream, error) {
	s := &stream{route: r, manner: how}
	s.interval = s.limited(p.pace.fastest)
	options := []probe.Option{probe.Every(s.interval)}
	if how != fresh {
		options = append(options, probe.Held())
	}
	if how == bulk {
		options = append(options, probe.Size(bulkPiece), probe.Timeout(bulkStalled))
	}
	var err error
	s.index, err = p.drill.Prober.StartOne(r.sender, r.target, options...)
	if err == nil {
		p.streams = append(p.streams, s)
	}
	return s, err
}

func (p *play) stop(those func(*stream) bool) {
	p.streams = slices.DeleteFunc(p.streams, func(s *stream) bool {
		ends := those(s)
		if ends {
			p.drill.Prober.Stop(s.index)
		}
		return ends
	})
}

// plan returns each route that the model can judge, and each that has just gone.
func (p *play) plan(ctx context.Context) ([]route, error) {
	if p.senders == nil {
		if err := p.findSenders(ctx); err != nil {
			return nil, err
		}
	}
	backends, err := p.backendSenders(ctx)
	if err != nil {
		return nil, err
	}
	senders := slices.Concat(p.senders, backends)
	state := p.state()
	current := p.routes(state, senders)
	gone := goneRoutes(state, p.lastRoutes, current, senders)
	p.lastRoutes = current
	return slices.DeleteFunc(slices.Concat(current, gone), func(r route) bool {
		why := state.Unknown(r.client, r.target)
		if why != "" && !r.gone {
			p.omit(r.place.String(), why)
		}
		return why != ""
	}), nil
}

// goneRoutes returns those of some earlier routes that must now lead nowhere.
func goneRoutes(state model.State, earlier, current []route, senders []probe.Sender) (gone []route) {
	paths := map[path]bool{}
	sockets := map[socket]bool{}
	for _, r := range current {
		paths[r.path] = true
		sockets[socketOf(r.target)] = sockets[socketOf(r.target)] || r.target.Route != model.ByName
	}
	for _, r := range earlier {
		// The model says nothing of a health check that is gone, nor of a name in a family that its Service has left.
		unasked := r.target.Route == model.ByHealthCheck || r.place.kind == atName && serviceIn(state, r.target).Name != ""
		sends := slices.ContainsFunc(senders, func(s probe.Sender) bool { return s.Client(r.target) == r.client })
		if !paths[r.path] && !sockets[socketOf(r.target)] && !unasked && sends {
			r.gone = true
			gone = append(gone, r)
		}
	}
	return gone
}

func socketOf(target model.Target) socket {
	return socket{target.Address, target.Port, target.Protocol.Transport()}
}

// attend leaves a stream of new connections on each of some routes, and none of any kind on others.
func (p *play) attend(routes []route) error {
	wanted := map[path]route{}
	for _, r := range routes {
		wanted[r.path] = r
	}
	p.stop(func(s *stream) bool {
		r, stays := wanted[s.path]
		s.gone = r.gone
		return !stays
	})
	for _, r := range routes {
		if !p.muted[r.path] && !p.probing(r.path, fresh) {
			if _, err := p.open(r, fresh); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *play) probing(on path, how manner) bool {
	return slices.ContainsFunc(p.streams, func(s *stream) bool { return s.path == on && s.manner == how && !s.spent })
}

// judgeTraffic claims that some routes follow a change, and waits for the probes from some time on to decide that.
func (p *play) judgeTraffic(ctx context.Context, routes []route, c change, since time.Time) ([]outcome, error) {
	if err := p.attend(routes); err != nil {
		return nil, err
	}
	p.releaseConnections(c)
	streams := p.streams
	if p.pace == searchPace { // which has just proven the control
		streams = slices.DeleteFunc(slices.Clone(streams), func(s *stream) bool { return s.service == controlName })
	}
	return p.await(ctx, p.claim(streams, c, ""), since), nil
}
