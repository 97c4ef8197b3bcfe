// Package probe has the resident clients probe at a steady rate, and records what they see in a history.
package probe

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/clients"
	"github.com/netdrill/netdrill/internal/wire"
)

// Prober starts streams of probes, which run until it is closed.
type Prober struct {
	cluster  *cluster.Cluster
	recorder *history.Recorder

	mu    sync.Mutex
	links map[agent]*link
}

// agent is where one resident client takes orders.
type agent struct{ container, socket string }

// sender is a client, and the agent that plays it. One agent plays several where it has several addresses.
type sender struct {
	client model.Client
	agent  agent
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
			order := newOrder(sender.client, target, options)
			order.Stream = p.recorder.AddStream(history.Stream{Client: sender.client, Target: target, Interval: order.Interval, Timeout: order.Timeout})
			if err := p.links[sender.agent].send(order); err != nil {
				return nil, fmt.Errorf("start probing from %s: %w", sender.client, err)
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
	var dialing errgroup.Group
	for i, s := range missing {
		dialing.Go(func() (err error) {
			if links[i], err = dial(ctx, s.agent, p.recorder); err != nil {
				return fmt.Errorf("reach the client (%s): %w", s.client, err)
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

func (p *Prober) senders(ctx context.Context, from From) ([]sender, error) {
	outside := p.cluster.Outside
	if from.outsideAddresses > len(outside.Addresses) {
		return nil, fmt.Errorf("the outside host has %d addresses, not %d", len(outside.Addresses), from.outsideAddresses)
	}
	var senders []sender
	for _, address := range outside.Addresses[:from.outsideAddresses] {
		senders = append(senders, sender{model.Client{Vantage: model.Outside, Address: address}, agent{outside.Container, clients.HostSocket}})
	}
	for _, vantage := range from.vantages {
		for _, node := range p.cluster.Nodes {
			if !from.includes(node.Name) {
				continue
			}
			s := sender{model.Client{Vantage: vantage, Node: node.Name, Address: node.Address}, agent{node.Container, clients.HostSocket}}
			if vantage == model.InPod {
				address, err := p.podAddress(ctx, node.Name)
				if err != nil {
					return nil, err
				}
				s.client.Address, s.agent.socket = address, clients.PodSocket
			}
			senders = append(senders, s)
		}
	}
	return senders, nil
}

// podAddress asks each time, as a client pod gets a new address when its node restarts.
func (p *Prober) podAddress(ctx context.Context, node string) (netip.Addr, error) {
	pods, err := p.cluster.ReadyPods(ctx, clients.Namespace, clients.PodSelector)
	if err != nil {
		return netip.Addr{}, err
	}
	for _, pod := range pods {
		if pod.Spec.NodeName == node {
			return netip.ParseAddr(pod.Status.PodIP)
		}
	}
	return netip.Addr{}, fmt.Errorf("the client pod on %s is not ready", node)
}

func newOrder(client model.Client, target model.Target, options []Option) wire.Probe {
	order := wire.Probe{Protocol: string(target.Protocol), Address: target.AddrPort(), Interval: defaultInterval, Timeout: timeout}
	if client.Vantage == model.Outside {
		order.Source = client.Address
	}
	if target.Route == model.ByName {
		order.Address = netip.AddrPortFrom(netip.IPv4Unspecified(), target.Port)
		order.Lookup = &wire.Lookup{Name: target.Lookup.Name, Server: target.Lookup.Server, Transport: string(target.Lookup.Transport)}
	}
	for _, option := range options {
		option.apply(&order)
	}
	return order
}
