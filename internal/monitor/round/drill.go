package round

import (
	"time"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe/codec"
)

// longestRoundTrip is how uncertain the times of an agent's probes may be, for them to show that it met a deadline.
const longestRoundTrip = time.Second

// Drill is one agent's part in a round. It is for one goroutine.
type Drill struct {
	plan    Plan
	agent   model.Pod
	history history.History
	// paths and watched hold the indexes of the history's streams.
	paths   map[Path][]int
	watched map[string][]int
	// untimed means that the agent took too long to take an order.
	untimed bool
}

// For returns an agent's part, in each IP family that it has.
func (p Plan) For(agent model.Pod) *Drill {
	d := &Drill{plan: p, agent: agent, paths: map[Path][]int{}, watched: map[string][]int{}}
	d.history = history.History{Began: p.Began, Ended: p.Began, Ending: history.Ending{Kind: history.Running}}
	if p.Canary != nil {
		d.addCanary(*p.Canary)
	}
	for _, watched := range p.Watched {
		for _, address := range watched.Addresses {
			target := model.Target{Route: model.ByHealthCheck, Protocol: model.TCP, Address: address.Addr(), Port: address.Port()}
			if d.has(target.Family()) {
				d.watched[watched.Name] = append(d.watched[watched.Name], d.addStream(target, p.Ends.Sub(p.Began)/watchedConnections))
			}
		}
	}
	return d
}

func (d *Drill) has(family model.Family) bool { return family.First(d.agent.Addresses()...).IsValid() }

func (d *Drill) addCanary(canary Canary) {
	add := func(path Path, target model.Target, interval time.Duration) {
		d.paths[path] = append(d.paths[path], d.addStream(target, interval))
	}
	for _, clusterIP := range canary.Service.ClusterIPs() {
		family := model.FamilyOf(clusterIP)
		backend := family.First(canary.Backend.Addresses()...)
		if !d.has(family) || !backend.IsValid() {
			continue
		}
		for _, port := range canary.Service.Ports {
			target := model.Target{Route: model.ByClusterIP, Service: canary.Service.Name, Protocol: port.Transport, Address: clusterIP, Port: port.Port}
			add(Proxy, target, d.plan.interval())
		}
		direct := model.Target{Route: model.ByPodIP, Protocol: model.TCP, Address: backend, Port: canary.Service.Ports[0].TargetPort}
		add(PodNetwork, direct, controlSparsity*d.plan.interval())
		if len(d.paths[DNS]) == 0 {
			name := canary.Headless.Name
			lookup := model.Lookup{Name: model.UsualDomain.ServiceName(canary.Namespace, name), Written: name, Type: family.Record(), Transport: model.UDP}
			add(DNS, model.Target{Route: model.ByName, Service: name, Lookup: lookup}, d.plan.lookupInterval())
		}
	}
}

func (d *Drill) addStream(target model.Target, interval time.Duration) (index int) {
	client := model.Client{Vantage: model.InPod, Node: d.agent.Node, Address: target.Family().First(d.agent.Addresses()...)}
	if d.agent.HostNetwork {
		client.Vantage = model.OnNode
	}
	d.history.Streams = append(d.history.Streams, history.Stream{Client: client, Target: target, Interval: interval, Timeout: codec.Timeout})
	return len(d.history.Streams) - 1
}

// Order returns what has the agent probe from now until a time.
func (d *Drill) Order(now, until time.Time) wire.Round {
	order := wire.Round{Agent: d.agent.UID, For: until.Sub(now)}
	for index, stream := range d.history.Streams {
		probe := wire.RoundProbe{Probe: codec.Order(stream)}
		probe.Stream = index
		if probe.Lookup != nil { // a cache would keep the denial of a name that was asked for too soon
			probe.After = max(0, d.plan.due().Sub(now))
		}
		order.Probes = append(order.Probes, probe)
	}
	return order
}

// Exchange is an order and its report, with their times on the controller's clock.
type Exchange struct {
	// The agent began at some time between Asked and Acknowledged.
	Asked, Acknowledged time.Time
	Until               time.Time
	Report              wire.Report
}

// Record adds a report to the history. Its probes get the earliest times that they can have had, so none is blamed for
// a deadline that had not passed.
func (d *Drill) Record(exchange Exchange) {
	d.untimed = d.untimed || exchange.Acknowledged.Sub(exchange.Asked) > longestRoundTrip
	d.history.Ended = exchange.Until
	offset := exchange.Asked.Sub(exchange.Report.Began)
	for _, got := range exchange.Report.Samples {
		if got.Stream >= 0 && got.Stream < len(d.history.Streams) {
			stream := &d.history.Streams[got.Stream]
			stream.Samples = append(stream.Samples, codec.Sample(got, offset))
		}
	}
}
