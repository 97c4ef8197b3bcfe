package harness

import (
	"context"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

// DeployEverywhere is Deploy with one pod on each node that may have backends, or on each of spec.Nodes.
func (e *Env) DeployEverywhere(ctx context.Context, spec fixtures.Workload) *Workload {
	ginkgo.GinkgoHelper()
	if len(spec.Nodes) == 0 {
		spec.Nodes = e.Cluster.BackendNodeNames()
	}
	spec.Replicas = len(spec.Nodes)
	spec.Everywhere = true
	w := e.Deploy(ctx, spec)
	for _, node := range spec.Nodes {
		w.RequireOn(node)
	}
	return w
}

// Halves splits the nodes that may have backends in two. What each half does in turn, every node does and does not.
func (e *Env) Halves() (first, second []string) {
	nodes := e.Cluster.BackendNodeNames()
	return nodes[:len(nodes)/2], nodes[len(nodes)/2:]
}

// NextNode returns another node, which may have backends. Each that may is the next of one other, so they form a ring.
func (e *Env) NextNode(node string) string {
	ring := e.Cluster.BackendNodeNames()
	place := slices.Index(ring, node)
	if place < 0 {
		place = slices.Index(e.Cluster.NodeNames(), node)
	}
	return ring[(place+1)%len(ring)]
}

// Interval returns the one at which some streams for each node, in each family, together make a number of probes a second.
func (e *Env) Interval(streamsPerNode, perSecond int) time.Duration {
	streams := streamsPerNode * len(e.Cluster.Nodes) * len(e.Cluster.Families())
	return time.Duration(streams) * time.Second / time.Duration(perSecond)
}

// Ring is a backend on every node, each behind a Service of its own. A stream then has one path, so a few of them put
// every node in every role.
type Ring struct {
	*Workload

	services map[string]*Service
	families []model.Family
}

// DeployRing applies the options to each Service.
func (e *Env) DeployRing(ctx context.Context, spec fixtures.Workload, options ...fixtures.ServiceOption) Ring {
	ginkgo.GinkgoHelper()
	spec.Stateful = true
	ring := Ring{e.DeployEverywhere(ctx, spec), map[string]*Service{}, e.Cluster.Families()}
	for _, pod := range ring.Backends() {
		ring.services[pod.Node] = ring.Expose(ctx, append(slices.Clone(options), fixtures.OnlyPod(pod.Name))...)
	}
	return ring
}

// In returns the ring with only one IP family to probe.
func (r Ring) In(family model.Family) Ring {
	r.families = []model.Family{family}
	return r
}

func (r Ring) clusterIP(node string, protocol model.Protocol) Targets {
	return r.services[node].ClusterIP(protocol).In(r.families...)
}

// Across has each node's clients, of those that from chooses, probe the cluster IP of the next node's backend.
func (r Ring) Across(ctx context.Context, protocol model.Protocol, from probe.From, options ...probe.Option) (traffic Traffic) {
	ginkgo.GinkgoHelper()
	for _, node := range r.env.Cluster.NodeNames() {
		traffic = traffic.And(r.env.Probe(ctx, r.clusterIP(r.env.NextNode(node), protocol), from.On(node), options...))
	}
	return traffic
}

// AcrossByNodePorts is ProbeAtNodes for each node's port to the next node's backend. Where Services may have no node
// ports, the traffic is empty.
func (r Ring) AcrossByNodePorts(ctx context.Context, protocol model.Protocol, options ...probe.Option) Traffic {
	ginkgo.GinkgoHelper()
	traffic := Traffic{env: r.env}
	if !r.env.Cluster.Offers.NodePorts {
		return traffic
	}
	for _, node := range r.env.Cluster.NodeNames() {
		port := r.services[r.env.NextNode(node)].NodePorts(protocol).At(node).In(r.families...)
		traffic = traffic.And(r.env.ProbeAtNodes(ctx, port, options...))
	}
	return traffic
}

// Within has the pod on each node probe the cluster IP of that node's own backend.
func (r Ring) Within(ctx context.Context, protocol model.Protocol, options ...probe.Option) (traffic Traffic) {
	ginkgo.GinkgoHelper()
	for _, pod := range r.Backends() {
		traffic = traffic.And(r.env.Probe(ctx, r.clusterIP(pod.Node, protocol), probe.FromPods().On(pod.Node), options...))
	}
	return traffic
}

// ProbeNext has each node's clients, of those that from chooses, probe the next node's pods at their own addresses.
func (e *Env) ProbeNext(ctx context.Context, pods model.Pods, protocol model.Protocol, from probe.From, options ...probe.Option) (traffic Traffic) {
	ginkgo.GinkgoHelper()
	for _, node := range e.Cluster.NodeNames() {
		traffic = traffic.And(e.Probe(ctx, PodIPs(pods.On(e.NextNode(node)), protocol), from.On(node), options...))
	}
	return traffic
}

// ProbeLocally has each pod probed from its own node. That passes no proxy and no link, so it is a baseline for anything.
func (e *Env) ProbeLocally(ctx context.Context, pods model.Pods) (traffic Traffic) {
	ginkgo.GinkgoHelper()
	for _, pod := range pods {
		traffic = traffic.And(e.Probe(ctx, PodIPs(model.Pods{pod}, model.TCP), probe.FromNodes().On(pod.Node), probe.Every(100*time.Millisecond)))
	}
	return traffic
}
