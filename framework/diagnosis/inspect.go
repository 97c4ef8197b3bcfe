package diagnosis

import (
	"context"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// inspect adds what the cluster shows now, when it should be serving a state.
func (f *facts) inspect(ctx context.Context, c *cluster.Cluster, h *history.History, state model.State) {
	view, client, target := h.ViewAt(h.Ended), f.stream.Client, f.stream.Target
	service := view.Service(target.Service)
	f.slicesEmpty = len(view.Endpoints(target.Service)) == 0
	f.selectsNothing = len(service.Selector) > 0 && len(service.Written) == 0 && len(view.Pods().Where(service.Selects)) == 0
	node, err := c.Node(f.via)
	if err != nil || target.Route == model.ByHealthCheck || target.Leader != "" { // no one node's rules lead to the answer
		return
	}
	if reader, readable := readerFor(c.Profile, f.stream); readable {
		f.readRules(ctx, node, reader, state, view.Pods())
	}
	if !f.lookupsLost && target.Route != model.ByHostPort {
		f.paths = probeDirectly(ctx, c, node.Name, state.Expect(client, target).Backends, target.Protocol)
	}
}

// readRules adds what a node's rules and conntrack have for the stream. current are the pods as they are now.
func (f *facts) readRules(ctx context.Context, node cluster.Node, reader ruleReader, state model.State, current model.Pods) {
	client, target := f.stream.Client, f.stream.Target
	f.rules = reader.programmed(ctx, node, target)
	f.wanted = wanted(state.Expect(client, target), f.rules)
	f.tolerated = reader.tolerated(state, current, f.stream)
	family := strings.ToLower(string(target.Family()))
	// What cannot be read is empty, and so is blamed for nothing.
	forwarding, _ := node.Run(ctx, "sysctl", "--values", "net."+family+".conf.eth0.forwarding")
	entries, _ := node.Run(ctx, "conntrack", "--dump", "--family", family, "--proto", transport(target.Protocol),
		"--orig-dst", target.Address.String(), "--dport", strconv.Itoa(int(target.Port)))
	f.forwardingOff = forwarding == "0"
	f.flows = tracked(entries, target)
	f.unmasqueraded = repliedTo(client.Address, entries)
	f.unrouted = slices.Contains(f.unmasqueraded, target.AddrPort())
}

// wanted returns the backends that a node's rules must name. Where a Service may prefer some, any one will do.
func wanted(expected model.Expectation, rules []netip.AddrPort) []netip.AddrPort {
	all := addresses(expected.Backends)
	if expected.Uneven && len(without(all, rules)) < len(all) {
		return nil
	}
	return all
}

// tolerated returns all that a node's rules may rightly name. Beside the stream's own backends, those are a replacement
// that has become ready since the claim, the backends of clients that source ranges admit, those to which a Local
// policy still sends the node's own traffic, and endpoints whose pods do not listen.
func (r ruleReader) tolerated(state model.State, current model.Pods, stream history.Stream) []netip.AddrPort {
	clients := []model.Client{stream.Client}
	if !r.sameForAll {
		clients = append(clients, model.Client{Vantage: model.OnNode, Node: stream.Target.Ingress(stream.Client)})
	}
	state = unrestricted(state)
	var backends []model.Backend
	for _, pods := range []model.Pods{state.Pods, current} {
		state.Pods = pods
		for _, client := range clients {
			backends = append(backends, state.Expect(client, stream.Target).Backends...)
			backends = append(backends, listeningEverywhere(state).Expect(client, stream.Target).Backends...)
		}
	}
	return addresses(backends)
}

// unrestricted returns a state in which no Service has source ranges, and no pod a policy.
func unrestricted(state model.State) model.State {
	state.Policies = nil
	state.Services = slices.Clone(state.Services)
	for i := range state.Services {
		state.Services[i].SourceRanges = nil
	}
	return state
}

// listeningEverywhere returns a state in which every pod listens on every port.
func listeningEverywhere(state model.State) model.State {
	state.Pods = slices.Clone(state.Pods)
	for i := range state.Pods {
		state.Pods[i].Sockets = nil
	}
	return state
}

// transport returns a protocol as the kernel's tools name it.
func transport(protocol model.Protocol) string { return strings.ToLower(string(protocol.Transport())) }

func addresses(backends []model.Backend) []netip.AddrPort {
	found := make([]netip.AddrPort, len(backends))
	for i, backend := range backends {
		found[i] = netip.AddrPortFrom(backend.Pod.Address, backend.Port)
	}
	return found
}
