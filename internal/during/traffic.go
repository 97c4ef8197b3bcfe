package during

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

// reportDelay is how long after its start a probe has been reported, even one that timed out.
const reportDelay = 1200 * time.Millisecond

// traffic is every client's streams.
type traffic struct {
	drill  *drill.Drill
	plan   plan
	canary *canary

	mu      sync.Mutex
	clients []*client
	// all has the streams that have been replaced too.
	all []*stream
	// awake means that the idle connections are being tried.
	awake bool
	// reminded is when the agents were last given an order, without which they would stop.
	reminded time.Time
	// failing has the outages that have been announced and go on.
	failing map[string]bool
}

// client is an agent, and its running streams.
type client struct {
	sender  probe.Sender
	streams []*stream
}

func (c *client) who() model.Client { return c.sender.Client(model.Target{}) }

func startTraffic(ctx context.Context, d *drill.Drill, steady, changing model.Service, moves *canary) (*traffic, error) {
	c := d.Cluster
	resolver, err := c.DNSService(ctx)
	if err != nil {
		return nil, err
	}
	lookup := model.Lookup{Name: c.DNS.Domain.ServiceName(d.Namespace, steady.Name), Type: c.MainFamily().Record(), Server: resolver, Transport: model.UDP}
	t := &traffic{drill: d, plan: plan{c, steady, changing, lookup}, canary: moves}

	senders, err := d.Prober.Senders(ctx, probe.FromInside())
	if err != nil {
		return nil, err
	}
	if c.Offers.OutsideHost {
		outside, err := d.Prober.Senders(ctx, probe.FromOutside())
		if err != nil {
			return nil, err
		}
		senders = append(senders, outside...)
	}
	if err := d.Prober.Connect(ctx, senders); err != nil {
		return nil, err
	}
	for _, sender := range senders {
		t.clients = append(t.clients, &client{sender: sender})
	}
	// A flow that is older than its Service may never be routed, as where a proxy works at the socket.
	if err := t.startEach(func(p path) bool { return !p.held() }); err != nil {
		return nil, err
	}
	_ = cluster.AwaitUpTo(ctx, drill.Patience, "the Services", t.answered) // if they never come, the baseline says where
	return t, t.startEach(path.held)
}

func (t *traffic) startEach(chosen func(path) bool) error {
	for _, c := range t.clients {
		for _, p := range t.plan.paths(c.who()) {
			if !chosen(p) {
				continue
			}
			s, err := t.start(c.sender, p)
			if err != nil {
				return err
			}
			c.streams = append(c.streams, s)
		}
	}
	return nil
}

// answered returns nil once each stream's last probe was.
func (t *traffic) answered(context.Context) error {
	for _, stream := range t.drill.Recorder.Snapshot().Streams {
		n := len(stream.Samples)
		if n == 0 || stream.Samples[n-1].Outcome != history.Answered && stream.Samples[n-1].Outcome != history.Resolved {
			return fmt.Errorf("%s is not answered", stream)
		}
	}
	return nil
}

func (t *traffic) start(sender probe.Sender, p path) (*stream, error) {
	options := []probe.Option{probe.Of(p.kind), probe.Every(t.plan.interval(p.kind))}
	if p.held() {
		options = append(options, probe.Held())
	}
	index, err := t.drill.Prober.StartOne(sender, p.target, options...)
	if err != nil {
		return nil, err
	}
	s := &stream{path: p, index: index}
	t.all = append(t.all, s)
	return s, nil
}

// beginTallies follows the baseline. From then on, samples are judged as they come, and not kept.
func (t *traffic) beginTallies() {
	h := t.drill.Recorder.Snapshot()
	for _, s := range t.all {
		t.beginTally(s, h.Streams[s.index])
	}
}

func (t *traffic) beginTally(s *stream, recorded history.Stream) {
	s.tally = check.NewTally(recorded)
	if n := len(recorded.Samples); n > 0 {
		s.backend = recorded.Samples[n-1].Backend
	}
	wanted := t.wantedOf(s.path)
	t.drill.Recorder.Divert(s.index, func(sample history.Sample) { s.take(sample, wanted) })
}

func (t *traffic) wantedOf(p path) func(history.Sample, uint16) check.Wanted {
	fixed := check.Wanted{Ports: []uint16{fixtures.TCPPort}}
	switch p.kind {
	case history.Flows:
		fixed.Ports = []uint16{fixtures.UDPPort}
	case history.Lookups:
		fixed.Records = t.drill.State(nil).Expect(model.Client{}, p.target).Records
	default:
	}
	return func(sample history.Sample, reached uint16) check.Wanted {
		wanted := fixed
		if p.kind == history.Canary {
			wanted = t.canary.wanted(sample, reached)
		}
		wanted.Namespace = t.drill.Namespace
		wanted.App = app
		return wanted
	}
}

// each visits the running streams.
func (t *traffic) each(visit func(*client, *stream)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.clients {
		for _, s := range c.streams {
			visit(c, s)
		}
	}
}

// canaryPorts returns the ports at which the clients last reached the canary.
func (t *traffic) canaryPorts() (ports []uint16) {
	t.each(func(_ *client, s *stream) {
		if port := s.standing().backend.Port; s.kind == history.Canary && !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	})
	return ports
}

// settled reports whether each stream of an open node has been right for some time, and has followed a move.
func (t *traffic) settled(moved time.Time, hold time.Duration, drained func(node string) bool) bool {
	settled := true
	now := history.Now()
	t.each(func(c *client, s *stream) {
		is := s.standing()
		recently := now.Add(-reportDelay - 2*t.plan.interval(s.kind))
		followed := s.kind != history.Canary || !t.canary.movedTo(is.backend.Port).Before(moved)
		right := followed && is.rightFor(hold, later(recently, moved.Add(hold)))
		settled = settled && (right || drained(c.who().Node) || drained(s.target.Node))
	})
	return settled
}

// indexes returns those of all the streams that there have been.
func (t *traffic) indexes() []int {
	indexes := make([]int, len(t.all))
	for i, s := range t.all {
		indexes[i] = s.index
	}
	return indexes
}

// record puts what the streams came to in the history, and returns their indexes. Nothing may tend them any more.
func (t *traffic) record() []int {
	for _, s := range t.all {
		t.drill.Recorder.SetStretches(s.index, s.stretches())
	}
	return t.indexes()
}

func (t *traffic) probes() (total int) {
	for _, s := range t.all {
		for _, stretch := range s.stretches() {
			total += stretch.Probes
		}
	}
	return total
}
