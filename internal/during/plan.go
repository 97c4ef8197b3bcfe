package during

import (
	"net/netip"
	"slices"
	"time"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

const (
	// brisk is the interval of new connections, and steady that of all else, on a small cluster.
	brisk  = 50 * time.Millisecond
	steady = 200 * time.Millisecond
	// fullRateNodes is how many nodes are probed at those rates. More share the same number of probes.
	fullRateNodes = 20
	// idleSilence outlasts each of conntrack's time-outs for TCP but that of an established connection.
	idleSilence = 5 * time.Minute
	// idlePerClient is several, as a connection that is routed anew may meet its own backend by luck.
	idlePerClient = 3
)

// path is one stream that a client keeps going.
type path struct {
	kind   history.Traffic
	target model.Target
}

func (p path) held() bool {
	return p.kind == history.HeldConnections || p.kind == history.IdleConnections || p.kind == history.Flows
}

// plan says which client probes what, and how often.
type plan struct {
	cluster        *cluster.Cluster
	steady, canary model.Service
	// lookup asks the DNS Service for the steady Service's name.
	lookup model.Lookup
}

func (p plan) interval(kind history.Traffic) time.Duration {
	interval := steady
	if kind == history.NewConnections || kind == history.NodePorts {
		interval = brisk
	}
	return max(interval, interval*time.Duration(len(p.cluster.Nodes))/fullRateNodes)
}

func (p plan) paths(client model.Client) []path {
	var paths []path
	if client.Vantage != model.Outside {
		paths = p.inside()
	}
	if client.Vantage == model.InPod {
		paths = append(paths, path{history.Lookups, model.Target{Route: model.ByName, Service: p.steady.Name, Lookup: p.lookup}})
	}
	for _, node := range p.portsProbedBy(client) {
		for _, family := range p.cluster.Families() {
			target := nodePort(p.steady, node, family)
			paths = append(paths, path{history.NodePorts, target}, path{history.HeldConnections, target}, path{history.Canary, nodePort(p.canary, node, family)})
		}
	}
	return paths
}

func (p plan) inside() (paths []path) {
	for _, address := range p.steady.ClusterIPs() {
		tcp := clusterIP(p.steady, address, model.TCP, fixtures.TCPPort)
		udp := clusterIP(p.steady, address, model.UDP, fixtures.UDPPort)
		paths = append(paths, path{history.NewConnections, tcp}, path{history.HeldConnections, tcp}, path{history.Flows, udp})
		paths = append(paths, slices.Repeat([]path{{history.IdleConnections, tcp}}, idlePerClient)...)
	}
	for _, address := range p.canary.ClusterIPs() {
		paths = append(paths, path{history.Canary, clusterIP(p.canary, address, model.TCP, fixtures.TCPPort)})
	}
	return paths
}

func clusterIP(service model.Service, address netip.Addr, protocol model.Protocol, port uint16) model.Target {
	return model.Target{Route: model.ByClusterIP, Service: service.Name, Protocol: protocol, Address: address, Port: port}
}

// portsProbedBy gives all the nodes to the outside host. Without one, each node's own network probes the next node.
func (p plan) portsProbedBy(client model.Client) []cluster.Node {
	c := p.cluster
	switch {
	case client.Vantage == model.Outside:
		return c.Nodes
	case client.Vantage == model.OnNode && c.Offers.NodePorts && !c.Offers.OutsideHost:
		own := slices.IndexFunc(c.Nodes, func(node cluster.Node) bool { return node.Name == client.Node })
		return []cluster.Node{c.Nodes[(own+1)%len(c.Nodes)]}
	default:
		return nil
	}
}

func nodePort(service model.Service, node cluster.Node, family model.Family) model.Target {
	port := service.Ports[slices.IndexFunc(service.Ports, func(port model.Port) bool { return port.Port == fixtures.TCPPort })]
	return model.Target{
		Route: model.ByNodePort, Service: service.Name, Protocol: model.TCP, Node: node.Name, Address: node.AddressIn(family), Port: port.NodePort,
	}
}
