package drilltest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/netip"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/cluster"
)

// node is a machine on which the agent runs, and every other program succeeds in silence.
type node struct {
	cluster             *Cluster
	address, podAddress netip.Addr

	// The cluster's lock guards these.
	behaviour Behaviour
	known     objects
}

func (*node) Run(context.Context, ...string) (string, error) { return "", nil }

func (*node) Kill(context.Context) error { return errors.ErrUnsupported }

func (*node) Start(context.Context) error { return errors.ErrUnsupported }

func (*node) Running(context.Context) (bool, error) { return true, nil }

// Stream is the agent's relay. It probes as it is ordered to, until its input ends.
func (n *node) Stream(ctx context.Context, input io.Reader, output io.Writer, args ...string) error {
	source := n.address
	if slices.Contains(args, clients.PodSocket) {
		source = n.podAddress
	}
	if err := json.NewEncoder(output).Encode(wire.Hello{Clock: time.Now()}); err != nil {
		return err
	}
	var streams sync.WaitGroup
	defer streams.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for orders := json.NewDecoder(input); orders.More(); {
		var order wire.Probe
		if err := orders.Decode(&order); err != nil {
			return err
		}
		if !order.Amend {
			streams.Go(func() { n.probe(ctx, order, source, output) })
		}
	}
	return nil
}

func (n *node) probe(ctx context.Context, order wire.Probe, source netip.Addr, output io.Writer) {
	ticks := time.Tick(order.Interval)
	for turn := 0; ; turn++ {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		behaviour, known := n.state()
		sample := wire.Sample{Stream: order.Stream, Start: time.Now(), Outcome: wire.Refused}
		switch replies := known.backendsAt(order.Address); {
		case behaviour == Silent:
			continue
		case behaviour == Dropping:
			sample.Outcome = wire.TimedOut
		case len(replies) > 0:
			sample.Outcome = wire.Answered
			sample.Reply = &replies[turn%len(replies)]
			sample.Reply.Source = netip.AddrPortFrom(source, 1)
		}
		if json.NewEncoder(output).Encode([]wire.Sample{sample}) != nil {
			return
		}
	}
}

func (n *node) state() (Behaviour, objects) {
	n.cluster.mu.Lock()
	defer n.cluster.mu.Unlock()
	if n.behaviour == Stale {
		return Stale, n.known
	}
	return n.behaviour, n.cluster.objects()
}

// backendsAt returns the reply of each pod that an address leads to.
func (o objects) backendsAt(address netip.AddrPort) []wire.Reply {
	var replies []wire.Reply
	for _, pod := range o.pods {
		if port, leads := o.portOf(&pod, address); leads {
			replies = append(replies, wire.Reply{
				Namespace: pod.Namespace, App: pod.Labels["app"], Pod: pod.Name, UID: string(pod.UID), Node: pod.Spec.NodeName, Port: port,
			})
		}
	}
	return replies
}

func (o objects) portOf(pod *corev1.Pod, address netip.AddrPort) (port uint16, leads bool) {
	for _, service := range o.services {
		selected := service.Namespace == pod.Namespace && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels))
		for _, port := range service.Spec.Ports {
			if selected && service.Spec.ClusterIP == address.Addr().String() && uint16(port.Port) == address.Port() {
				return uint16(port.TargetPort.IntVal), true
			}
		}
	}
	return address.Port(), slices.Contains(cluster.PodAddresses(pod), address.Addr())
}
