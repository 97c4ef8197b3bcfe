package diagnosis

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

const (
	directInterval = 100 * time.Millisecond
	directProbes   = 3
	// bystanders is how many nodes probe beside those at the ends of the failing paths.
	bystanders = 3
)

// probeDirectly goes round the proxy to each backend, from the failing node, the backends' own and a few others.
func probeDirectly(ctx context.Context, c *cluster.Cluster, via string, backends []model.Backend, protocol model.Protocol) []path {
	recorder := history.NewRecorder("diagnosis", 0)
	prober := probe.New(c, recorder)
	defer prober.Close()
	running := []string{}
	for _, node := range witnesses(c.Nodes, via, backends) {
		if up, _ := node.Machine().Running(ctx); up {
			running = append(running, node.Name)
		}
	}
	for _, backend := range backends {
		target := model.Target{Route: model.ByPodIP, Protocol: protocol, Address: backend.Pod.Address, Port: backend.Port}
		// A client that cannot be reached leaves its outcome empty.
		_, _ = prober.Start(ctx, []model.Target{target}, probe.FromNodes().On(running...), probe.Every(directInterval))
	}
	_ = cluster.Await(ctx, "direct probes", func(context.Context) error { // as does one that is too slow
		if slices.ContainsFunc(recorder.Snapshot().Streams, func(s history.Stream) bool { return len(s.Samples) < directProbes }) {
			return errors.New("too few")
		}
		return nil
	})

	streams := recorder.Snapshot().Streams
	paths := make([]path, len(backends))
	for i, backend := range backends {
		pod := backend.Pod
		var fromOthers []history.Outcome
		for _, node := range running {
			if node != pod.Node {
				fromOthers = append(fromOthers, outcome(streams, node, pod))
			}
		}
		paths[i] = path{pod: pod, port: backend.Port, fromOwnNode: outcome(streams, pod.Node, pod), fromVia: outcome(streams, via, pod)}
		paths[i].answersOthers = slices.Contains(fromOthers, history.Answered)
		paths[i].failsOthers = len(fromOthers) > 1 && !paths[i].answersOthers && !slices.Contains(fromOthers, "")
		if paths[i].fromOwnNode == history.Refused {
			paths[i].listening = listening(ctx, c, pod, protocol)
		}
	}
	return paths
}

// outcome returns how all of a node's direct probes to a pod ended, or "" if they differ, are too few or were not sent.
func outcome(streams []history.Stream, from string, pod model.Pod) history.Outcome {
	for _, s := range streams {
		if s.Client.Node != from || s.Target.Address != pod.Address || len(s.Samples) < directProbes {
			continue
		}
		first := s.Samples[0].Outcome
		if first != history.NotSent && !slices.ContainsFunc(s.Samples, func(other history.Sample) bool { return other.Outcome != first }) {
			return first
		}
	}
	return ""
}

// witnesses returns the nodes that send direct probes. They are few however large the cluster is.
func witnesses(nodes []cluster.Node, via string, backends []model.Backend) []cluster.Node {
	var involved, others []cluster.Node
	for _, node := range nodes {
		if node.Name == via || slices.ContainsFunc(backends, func(backend model.Backend) bool { return backend.Pod.Node == node.Name }) {
			involved = append(involved, node)
		} else if len(others) < bystanders {
			others = append(others, node)
		}
	}
	return append(involved, others...)
}

// listening returns where a pod has sockets open, or nil if that cannot be read.
func listening(ctx context.Context, c *cluster.Cluster, pod model.Pod, protocol model.Protocol) []netip.AddrPort {
	node, err := c.Node(pod.Node)
	if err != nil {
		return nil
	}
	listing, _ := node.Shell(ctx, `sandbox=$(crictl pods --quiet --state ready --label "io.kubernetes.pod.uid=$1")
		nsenter --target "$(crictl inspectp "$sandbox" | jq .info.pid)" --net ss --no-header --listening --numeric "--$2"`,
		pod.UID, transport(protocol))
	return sockets(listing)
}
