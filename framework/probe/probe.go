// Package probe has the resident clients probe at a steady rate, and records what they see in a history.
package probe

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe/codec"
)

// Prober starts streams of probes, which run until it is closed.
type Prober struct {
	// Namespace is that of the backends that are also clients.
	Namespace string

	cluster  *cluster.Cluster
	recorder *history.Recorder
	exchange *exchange
	// borrowed means that the exchange is another prober's.
	borrowed bool

	mu sync.Mutex
	// numbers are what the exchange calls the running streams, by their indexes in the history.
	numbers map[int]int
}

// New returns a prober that records into recorder.
func New(c *cluster.Cluster, recorder *history.Recorder) *Prober {
	return &Prober{cluster: c, recorder: recorder, exchange: newExchange(c), numbers: map[int]int{}}
}

// Lasting returns a prober to fork, whose streams go on while the way to a client is broken, and report afterwards. An
// agent hangs up if it gets no order for half an hour, for which Pace will do.
func Lasting(c *cluster.Cluster) *Prober {
	p := New(c, nil)
	p.exchange.lasting = true
	return p
}

// Fork returns a prober that records elsewhere, but shares this one's connections to the clients, which are costly.
// It works until either is closed.
func (p *Prober) Fork(recorder *history.Recorder) *Prober {
	return &Prober{cluster: p.cluster, recorder: recorder, exchange: p.exchange, borrowed: true, numbers: map[int]int{}}
}

// Start has each chosen client probe each target, and returns the new streams' indexes in the history.
func (p *Prober) Start(ctx context.Context, targets []model.Target, from From, options ...Option) ([]int, error) {
	senders, err := p.Senders(ctx, from)
	if err == nil {
		err = p.Connect(ctx, senders)
	}
	if err != nil {
		return nil, err
	}
	var streams []int
	for _, sender := range senders {
		for _, target := range targets {
			index, err := p.StartOne(sender, target, options...)
			if err != nil {
				return nil, err
			}
			streams = append(streams, index)
		}
	}
	return streams, nil
}

// Connect gets senders ready for StartOne.
func (p *Prober) Connect(ctx context.Context, senders []Sender) error {
	return p.exchange.connect(ctx, senders)
}

// Connected reports whether the streams that were started for a sender may still be running.
func (p *Prober) Connected(sender Sender) bool { return p.exchange.linked(sender.agent) }

// StartOne has one client probe one target, and returns the new stream's index in the history.
func (p *Prober) StartOne(sender Sender, target model.Target, options ...Option) (int, error) {
	stream := history.Stream{
		Client: sender.Client(target), Target: target,
		Interval: defaultInterval, Timeout: codec.Timeout, Held: target.Protocol == model.WebSocket,
	}
	for _, option := range options {
		option.apply(&stream)
	}
	index := p.recorder.AddStream(stream)
	number, err := p.exchange.start(sender.agent, codec.Order(stream), p.recorder, index)
	if err != nil {
		return 0, fmt.Errorf("start probing from %s: %w", stream.Client, err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.numbers[index] = number
	return index, nil
}

// Pace sets a running stream's interval. A check doubts a stream that has been silent for two seconds.
func (p *Prober) Pace(stream int, interval time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if number, running := p.numbers[stream]; running {
		p.exchange.amend(number, interval)
	}
}

// Stop ends a stream.
func (p *Prober) Stop(stream int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if number, running := p.numbers[stream]; running {
		p.exchange.amend(number, 0)
		delete(p.numbers, stream)
	}
}

// Close stops all probing.
func (p *Prober) Close() {
	if !p.borrowed {
		p.exchange.close()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, number := range p.numbers {
		p.exchange.amend(number, 0)
	}
	clear(p.numbers)
}
