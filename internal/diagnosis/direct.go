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
)

// probeDirectly goes round the proxy to each backend, from every node.
func probeDirectly(ctx context.Context, c *cluster.Cluster, via string, backends []model.Backend, protocol model.Protocol) []path {
	recorder := history.NewRecorder("diagnosis", 0)
	prober := probe.New(c, recorder)
	defer prober.Close()
	running := []string{}
	for _, node := range c.Nodes {
		if up, _ := node.Running(ctx); up {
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
		pod := backend.Pod
		paths[i] = path{
			pod: pod, port: backend.Port, fromOwnNode: outcome(pod.Node, pod), fromVia: outcome(via, pod),
			answersOthers: slices.ContainsFunc(running, func(node string) bool { return node != pod.Node && outcome(node, pod) == history.Answered }),
		}
		if paths[i].fromOwnNode == history.Refused {
			paths[i].listening = listening(ctx, c, pod, protocol)
		}
	}
	return paths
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
