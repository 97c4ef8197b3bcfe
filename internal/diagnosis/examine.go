package diagnosis

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

const (
	timeout        = 20 * time.Second
	directInterval = 100 * time.Millisecond
	directProbes   = 3
)

// Examine diagnoses the latest claim about traffic that failed, once for each node that it failed through.
// The cluster must still be as the scenario left it.
func Examine(ctx context.Context, c *cluster.Cluster, h *history.History, result check.Result) []history.Diagnosis {
	ctx, cancel := cluster.WithTimeout(ctx, timeout)
	defer cancel()
	for _, finding := range slices.Backward(result.Findings) {
		if finding.Verdict != check.Fail || finding.Claim.Kind != history.Settles {
			continue
		}
		if slices.ContainsFunc(h.Events, func(e history.Event) bool { return e.Kind == history.Action && e.At.After(finding.Claim.Made) }) {
			return []history.Diagnosis{{Layer: Undetermined, Where: "the cluster", Evidence: "the scenario has changed it since"}}
		}
		var diagnoses []history.Diagnosis
		examined := map[string]bool{}
		for i, detail := range finding.Details {
			if detail.Verdict == check.Fail && !examined[detail.Via] {
				examined[detail.Via] = true
				if d := decide(gather(ctx, c, h, finding, i)); !slices.Contains(diagnoses, d) {
					diagnoses = append(diagnoses, d)
				}
			}
		}
		return diagnoses
	}
	return nil
}

func gather(ctx context.Context, c *cluster.Cluster, h *history.History, finding check.Finding, index int) facts {
	stream, state, view := h.Streams[finding.Claim.Streams[index]], finding.Claim.State, h.ViewAt(h.Ended)
	target := stream.Target
	f := facts{
		stream: stream, violation: finding.Details[index].Violation,
		slicesStale: slices.Contains(finding.StaleSlices, target.Service), slicesEmpty: len(view.Endpoints(target.Service)) == 0,
	}
	node, err := c.Node(stream.Via())
	if err != nil { // a DNS server, then
		return f
	}
	backends := state.Expect(stream.Client, target).Backends
	f.wanted = addresses(backends)
	// A replacement that has become ready since the claim belongs in the rules too.
	state.Pods = view.Pods()
	f.tolerated = append(addresses(state.Expect(stream.Client, target).Backends), f.wanted...)
	f.paths = probeDirectly(ctx, c, node.Name, backends, target.Protocol)

	if c.Profile.ProxyMode == "iptables" && target.Route != model.ByPodIP {
		if table, err := node.Shell(ctx, "iptables-nft-save -t nat; iptables-legacy-save -t nat || true"); err == nil {
			f.rules = programmed(table, target)
		}
	}
	entries, _ := node.Run(ctx, "conntrack", "--dump", "--proto", strings.ToLower(string(target.Protocol.Transport())),
		"--orig-dst", target.Address.String(), "--dport", strconv.Itoa(int(target.Port))) // none, then
	f.flows = tracked(entries, target)
	return f
}

func addresses(backends []model.Backend) []netip.AddrPort {
	found := make([]netip.AddrPort, len(backends))
	for i, backend := range backends {
		found[i] = netip.AddrPortFrom(backend.Pod.Address, backend.Port)
	}
	return found
}

// probeDirectly goes round the proxy to each backend, from the backend's own node and from the one that failed.
func probeDirectly(ctx context.Context, c *cluster.Cluster, via string, backends []model.Backend, protocol model.Protocol) []path {
	recorder := history.NewRecorder("diagnosis", 0)
	prober := probe.New(c, recorder)
	defer prober.Close()
	for _, backend := range backends {
		target := model.Target{Route: model.ByPodIP, Protocol: protocol, Address: backend.Pod.Address, Port: backend.Port}
		// A client that cannot be reached leaves its outcome empty.
		_, _ = prober.Start(ctx, []model.Target{target}, probe.FromNodes().On(via, backend.Pod.Node), probe.Every(directInterval))
	}
	_ = cluster.Await(ctx, "direct probes", func(context.Context) error { // as does one that is too slow
		if slices.ContainsFunc(recorder.Snapshot().Streams, func(s history.Stream) bool { return len(s.Samples) < directProbes }) {
			return errors.New("too few")
		}
		return nil
	})

	streams := recorder.Snapshot().Streams
	outcome := func(from string, pod model.Pod) history.Outcome {
		for _, s := range streams {
			if s.Client.Node == from && s.Target.Address == pod.Address && len(s.Samples) >= directProbes {
				if first := s.Samples[0].Outcome; !slices.ContainsFunc(s.Samples, func(other history.Sample) bool { return other.Outcome != first }) {
					return first
				}
			}
		}
		return ""
	}
	paths := make([]path, len(backends))
	for i, backend := range backends {
		paths[i] = path{backend.Pod, outcome(backend.Pod.Node, backend.Pod), outcome(via, backend.Pod)}
	}
	return paths
}
