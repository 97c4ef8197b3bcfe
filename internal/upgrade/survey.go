package upgrade

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

const (
	surveyInterval = 100 * time.Millisecond
	// surveyProbes is how many probes show each behaviour.
	surveyProbes = 10
)

// behaviour is something that Kubernetes leaves open, and how a cluster has it.
type behaviour struct{ name, is string }

// question finds a behaviour out from one stream.
type question struct {
	name   string
	from   probe.From
	target model.Target
	held   bool
	answer func(history.Stream, history.Sample) string
}

// survey returns a cluster's behaviours, always in the same order. None of them is right or wrong.
func survey(ctx context.Context, c *cluster.Cluster) (found []behaviour, err error) {
	d, err := drill.Begin(ctx, drill.Config{ID: "survey", Cluster: c})
	defer func() { err = errors.Join(err, d.Discard(ctx)) }()
	if err != nil {
		return nil, err
	}
	s := surveyor{drill: d, near: c.Workers()[0], far: c.Workers()[1]}
	if err := s.setUp(ctx); err != nil {
		return nil, err
	}
	found, err = s.ask(ctx, s.questions())
	if err != nil {
		return nil, err
	}
	invalid, err := s.far.Shell(ctx, invalidPackets)
	return append(found, behaviour{"A forwarded packet that conntrack finds invalid, by the node's rules", invalid}), err
}

const invalidPackets = `if { iptables-save --table filter; ip6tables-save --table filter; } | grep --quiet 'KUBE-FORWARD.*ctstate INVALID.*DROP' ||
	nft list table ip kube-proxy 2> /dev/null | grep --quiet 'ct state invalid.*drop'; then echo dropped; else echo passed on; fi`

// surveyor asks of one backend, which is on the near node.
type surveyor struct {
	drill     *drill.Drill
	near, far cluster.Node

	backends    model.Pods
	web, strays model.Service
}

// setUp returns once every node has both Services.
func (s *surveyor) setUp(ctx context.Context) error {
	d := s.drill
	web, err := d.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 1, Nodes: []string{s.near.Name}, AlsoClient: true, Strays: true})
	if err != nil {
		return err
	}
	s.backends = web.Backends()
	plain, _, noPlain := d.CreateService(ctx, fixtures.Service("web", fixtures.NodePort))
	strays, _, noStrays := d.CreateService(ctx, fixtures.Service("web", fixtures.Named("strays"), fixtures.TCPTargetPort(fixtures.StrayTCPPort)))
	if err := errors.Join(noPlain, noStrays); err != nil {
		return err
	}
	s.web = plain.Current()
	s.strays = strays.Current()

	targets := []model.Target{s.clusterIP(s.web), s.clusterIP(s.strays)}
	for i := range targets {
		targets[i].Protocol = model.UDP // which has no strays
		targets[i].Port = fixtures.UDPPort
	}
	streams, err := d.Prober.Start(ctx, targets, probe.FromInside(), probe.Every(surveyInterval))
	if err != nil {
		return err
	}
	return d.ProveServed(ctx, "the Services work", streams, s.backends)
}

func (s *surveyor) clusterIP(service model.Service) model.Target {
	address := s.drill.Cluster.MainFamily().First(service.ClusterIPs()...)
	return model.Target{Route: model.ByClusterIP, Service: service.Name, Protocol: model.TCP, Address: address, Port: fixtures.TCPPort}
}

func (s *surveyor) nodePort(address netip.Addr) model.Target {
	port := s.web.Ports[slices.IndexFunc(s.web.Ports, func(port model.Port) bool { return port.Port == fixtures.TCPPort })]
	return model.Target{Route: model.ByNodePort, Protocol: model.TCP, Address: address, Port: port.NodePort}
}

func (s *surveyor) questions() []question {
	family := s.drill.Cluster.MainFamily()
	farPod, farNode := probe.FromPods().On(s.far.Name), probe.FromNodes().On(s.far.Name)
	nearPort, farPort := s.nodePort(s.near.AddressIn(family)), s.nodePort(s.far.AddressIn(family))
	loopback := family.First(netip.MustParseAddr("127.0.0.1"), netip.IPv6Loopback())
	questions := []question{{name: "A node port at " + loopback.String(), from: farNode, target: s.nodePort(loopback), answer: outcome}}
	if others := slices.DeleteFunc(family.Only(s.far.Addresses...), func(a netip.Addr) bool { return a == farPort.Address }); len(others) > 0 {
		questions = append(questions, question{name: "A node port at another of the node's addresses", from: farNode, target: s.nodePort(others[0]), answer: outcome})
	}
	return append(questions,
		question{name: "A connection on which an outdated segment arrives", from: farPod, target: s.clusterIP(s.strays), held: true, answer: outcome},
		question{name: "The source of a pod, at a cluster IP", from: farPod, target: s.clusterIP(s.web), answer: s.source},
		question{name: "The source of a node, at a cluster IP", from: farNode, target: s.clusterIP(s.web), answer: s.source},
		question{name: "The source of a pod that reaches itself", from: probe.FromBackends(s.backends), target: s.clusterIP(s.web), answer: s.source},
		question{name: "The source of a pod, at the backend's node's port", from: farPod, target: nearPort, answer: s.source},
		question{name: "The source of an outside client, at the backend's node's port", from: probe.FromOutside(), target: nearPort, answer: s.source},
		question{name: "The source of an outside client, at another node's port", from: probe.FromOutside(), target: farPort, answer: s.source},
	)
}

func outcome(_ history.Stream, sample history.Sample) string { return string(sample.Outcome) }

// source names the address that the backend saw by its role, which is the same from one survey to the next.
func (s *surveyor) source(stream history.Stream, sample history.Sample) string {
	seen := sample.SeenFrom
	switch {
	case sample.Outcome != history.Answered:
		return string(sample.Outcome)
	case seen == stream.Client.Address:
		return "its own address"
	}
	for _, node := range s.drill.Cluster.Nodes {
		if node.AddressIn(model.FamilyOf(seen)) == seen {
			return "the address of " + node.Name
		} else if slices.Contains(node.Addresses, seen) {
			return "an inner address of " + node.Name
		}
	}
	return "an address of no node"
}

func (s *surveyor) ask(ctx context.Context, questions []question) (found []behaviour, err error) {
	d := s.drill
	streams := make([]int, len(questions))
	for i, q := range questions {
		options := []probe.Option{probe.Every(surveyInterval)}
		if q.held {
			options = append(options, probe.Held())
		}
		started, err := d.Prober.Start(ctx, []model.Target{q.target}, q.from, options...)
		if err != nil {
			return nil, err
		}
		streams[i] = started[0]
	}
	var h *history.History
	err = cluster.Await(ctx, "the probes", func(context.Context) error {
		h = d.Recorder.Snapshot()
		if i := slices.IndexFunc(streams, func(index int) bool { return len(h.Streams[index].Samples) < surveyProbes }); i >= 0 {
			return fmt.Errorf("%s has made too few", h.Streams[streams[i]])
		}
		return nil
	})
	for i, q := range questions {
		var answers []string
		for _, sample := range h.Streams[streams[i]].Samples {
			answers = append(answers, q.answer(h.Streams[streams[i]], sample))
		}
		slices.Sort(answers)
		found = append(found, behaviour{q.name, strings.Join(slices.Compact(answers), " or ")})
	}
	return found, err
}

// sideBySide returns the table of both surveys, with what differs first.
func sideBySide(before, after []behaviour) []history.Observation {
	const table = "What Kubernetes leaves open"
	var differing, same []history.Observation
	for _, was := range before {
		i := slices.IndexFunc(after, func(b behaviour) bool { return b.name == was.name })
		if i < 0 {
			continue
		}
		cell := func(column, text string) history.Observation {
			return history.Observation{Table: table, Row: was.name, Column: column, Text: text}
		}
		if is := after[i].is; is == was.is {
			same = append(same, cell("Before", is), cell("After", is), cell("Differs", "no"))
		} else {
			differing = append(differing, cell("Before", was.is), cell("After", is), cell("Differs", "YES"))
		}
	}
	return append(differing, same...)
}
