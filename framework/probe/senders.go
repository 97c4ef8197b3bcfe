package probe

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

// Sender is a client, and the agent that plays it. One agent plays several where it has several addresses.
type Sender struct {
	who       model.Client
	addresses []netip.Addr
	agent     agent
}

// Client returns the sender as a target sees it. It can look up the records of a family that it lacks.
func (s Sender) Client(target model.Target) model.Client {
	s.who.Address = cmp.Or(target.Family().First(s.addresses...), s.addresses[0])
	return s.who
}

// Senders returns the clients that from chooses.
func (p *Prober) Senders(ctx context.Context, from From) ([]Sender, error) {
	senders, err := p.outsideSenders(from)
	if err != nil {
		return nil, err
	}
	for _, pod := range from.backends {
		node, err := p.cluster.Node(pod.Node)
		if err != nil {
			return nil, err
		}
		to := agent{node.Name, kube.AgentPod{Namespace: p.Namespace, Name: pod.Name}, clients.BackendSocket(pod.UID)}
		senders = append(senders, Sender{model.Client{Vantage: model.InPod, Pod: pod.Name, Node: pod.Node}, pod.Addresses(), to})
	}
	vantages := from.vantages
	if len(vantages) > 0 && p.cluster.WithoutNodeClients != "" {
		vantages = []model.Vantage{model.InPod}
	}
	for _, vantage := range vantages {
		residents, err := p.residents(ctx, vantage, from)
		if err != nil {
			return nil, err
		}
		senders = append(senders, residents...)
	}
	return senders, nil
}

func (p *Prober) outsideSenders(from From) ([]Sender, error) {
	outside := p.cluster.Outside
	if !p.cluster.Offers.OutsideHost && (from.last > 0 || from.steered) {
		return nil, fmt.Errorf("this cluster has no outside host, so the scenario must say that it needs %s", profile.OutsideHost)
	}
	host := agent{host: outside.Name, socket: clients.HostSocket}
	senders := make([]Sender, from.last-from.first)
	for _, family := range p.cluster.Families() {
		addresses := family.Only(outside.Addresses...)
		if from.last > len(addresses) {
			return nil, fmt.Errorf("the outside host has %d addresses, not %d", len(addresses), from.last)
		}
		for i, address := range addresses[from.first:from.last] {
			senders[i] = Sender{model.Client{Vantage: model.Outside}, append(senders[i].addresses, address), host}
		}
	}
	for _, node := range p.cluster.Nodes {
		if from.steered && from.includes(node.Name) {
			senders = append(senders, Sender{model.Client{Vantage: model.Outside, Gateway: node.Name}, node.Steered, host})
		}
	}
	return senders, nil
}

// residents returns the chosen nodes' clients at a vantage. It asks each time, as a pod gets new addresses when its node restarts.
func (p *Prober) residents(ctx context.Context, vantage model.Vantage, from From) ([]Sender, error) {
	selector := clients.HostSelector
	if vantage == model.InPod {
		selector = clients.PodSelector
	}
	readyPods := sync.OnceValues(func() ([]corev1.Pod, error) { return p.cluster.ReadyPods(ctx, p.cluster.ClientNamespace, selector) })
	var senders []Sender
	for _, node := range p.cluster.Nodes {
		if !from.includes(node.Name) {
			continue
		}
		s, err := p.resident(vantage, node, readyPods)
		if err != nil {
			return nil, err
		}
		senders = append(senders, s)
	}
	return senders, nil
}

func (p *Prober) resident(vantage model.Vantage, node cluster.Node, readyPods func() ([]corev1.Pod, error)) (Sender, error) {
	s := Sender{
		who:       model.Client{Vantage: vantage, Node: node.Name},
		addresses: []netip.Addr{node.Address, node.IPv6},
		agent:     agent{host: node.Name, socket: clients.HostSocket},
	}
	if vantage == model.OnNode && p.cluster.Offers.NodeShell {
		return s, nil // without asking the API, which a fault may have broken
	}
	pods, err := readyPods()
	if err != nil {
		return s, err
	}
	i := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName == node.Name && len(pod.Status.PodIPs) > 0 })
	if i < 0 {
		return s, fmt.Errorf("the %s client on %s is not ready", vantage, node)
	}
	s.agent.pod = kube.AgentPod{Namespace: pods[i].Namespace, Name: pods[i].Name}
	if vantage == model.InPod {
		s.agent.socket = clients.PodSocket
		s.addresses = cluster.PodAddresses(&pods[i])
	}
	return s, nil
}
