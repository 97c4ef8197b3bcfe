package probe

import (
	"context"
	"fmt"
	"net/netip"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/clients"
)

// agent is where one resident client takes orders.
type agent struct{ container, socket string }

// sender is a client, and the agent that plays it. One agent plays several where it has several addresses.
type sender struct {
	client model.Client
	agent  agent
}

func (p *Prober) senders(ctx context.Context, from From) ([]sender, error) {
	outside := p.cluster.Outside
	if from.last > len(outside.Addresses) {
		return nil, fmt.Errorf("the outside host has %d addresses, not %d", len(outside.Addresses), from.last)
	}
	var senders []sender
	for _, address := range outside.Addresses[from.first:from.last] {
		senders = append(senders, sender{model.Client{Vantage: model.Outside, Address: address}, agent{outside.Container, clients.HostSocket}})
	}
	for _, node := range p.cluster.Nodes {
		if from.steered && from.includes(node.Name) {
			client := model.Client{Vantage: model.Outside, Address: node.Steered, Gateway: node.Name}
			senders = append(senders, sender{client, agent{outside.Container, clients.HostSocket}})
		}
	}
	for _, pod := range from.backends {
		node, err := p.cluster.Node(pod.Node)
		if err != nil {
			return nil, err
		}
		client := model.Client{Vantage: model.InPod, Pod: pod.Name, Node: pod.Node, Address: pod.Address}
		senders = append(senders, sender{client, agent{node.Container, clients.BackendSocket(pod.UID)}})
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
