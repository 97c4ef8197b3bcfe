// Package probe has the resident clients probe at a steady rate, and records what they see in a history.
package probe

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/wire"
)

// Prober starts streams of probes, which run until it is closed.
type Prober struct {
	// Namespace is that of the backends that are also clients.
	Namespace string

	cluster  *cluster.Cluster
	recorder *history.Recorder

	mu    sync.Mutex
	links map[agent]*link
}

// New returns a prober that records into recorder.
func New(c *cluster.Cluster, recorder *history.Recorder) *Prober {
	return &Prober{cluster: c, recorder: recorder, links: map[agent]*link{}}
}

// Start has each chosen client probe each target, and returns the new streams' indexes in the history.
func (p *Prober) Start(ctx context.Context, targets []model.Target, from From, options ...Option) ([]int, error) {
	senders, err := p.senders(ctx, from)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.connect(ctx, senders); err != nil {
		return nil, err
	}
	var streams []int
	for _, sender := range senders {
		for _, target := range targets {
			stream := history.Stream{
				Client: sender.client(target), Target: target,
				Interval: defaultInterval, Timeout: timeout, Held: target.Protocol == model.WebSocket,
			}
			for _, option := range options {
				option.apply(&stream)
			}
			order := newOrder(p.recorder.AddStream(stream), stream)
			if err := p.links[sender.agent].send(order); err != nil {
				return nil, fmt.Errorf("start probing from %s: %w", stream.Client, err)
			}
			streams = append(streams, order.Stream)
		}
	}
	return streams, nil
}

// Close stops all probing.
func (p *Prober) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	var closing sync.WaitGroup
	for _, link := range p.links {
		closing.Go(link.close)
	}
	closing.Wait()
	clear(p.links)
}

// connect links to those of the senders' agents that have no live link, all at once.
func (p *Prober) connect(ctx context.Context, senders []sender) error {
	var missing []sender
	for _, s := range senders {
		link, linked := p.links[s.agent]
		if (!linked || link.broken()) && !slices.ContainsFunc(missing, func(other sender) bool { return other.agent == s.agent }) {
			missing = append(missing, s)
		}
	}
	links := make([]*link, len(missing))
	ctx, cancel := cluster.WithTimeout(ctx, cluster.SetupTimeout)
	defer cancel()
	var dialing errgroup.Group
	for i, s := range missing {
		dialing.Go(func() (err error) {
			carry := func(ctx context.Context, orders, output *os.File) error {
				return s.agent.relay(ctx, p.cluster, orders, output)
			}
			if links[i], err = dial(ctx, carry, !p.cluster.Existing(), p.recorder); err != nil {
				return fmt.Errorf("reach the client (%s): %w", s.client(model.Target{}), err)
			}
			return nil
		})
	}
	err := dialing.Wait()
	for i, link := range links {
		if link != nil {
			p.links[missing[i].agent] = link
		}
	}
	return err
}

func newOrder(index int, stream history.Stream) wire.Probe {
	client, target := stream.Client, stream.Target
	order := wire.Probe{
		Stream: index, Protocol: string(target.Protocol), Address: target.AddrPort(), Path: target.Path, Check: target.Route == model.ByHealthCheck,
		Held: stream.Held, Size: stream.Size, Interval: stream.Interval, Timeout: stream.Timeout,
	}
	if client.Vantage == model.Outside {
		order.Source = client.Address
	}
	if query := target.Lookup; target.Route == model.ByName {
		order.Address = netip.AddrPortFrom(netip.IPv4Unspecified(), target.Port)
		order.Lookup = &wire.Lookup{Name: query.Name, Type: string(query.Type), Server: query.Server, Transport: string(query.Transport)}
	}
	return order
}
