package scenarios

import (
	"context"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/fixtures/clients"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

const (
	interval = 40 * time.Millisecond
	window   = 5 * time.Second
	// overhang lets the window's last probes time out and be handed over.
	overhang = 1500 * time.Millisecond
)

func raiseRate(ctx SpecContext) {
	const (
		table       = "One client's HTTP probes to a pod on another node"
		mostStreams = 512
	)
	env := New(ctx)
	home := env.Worker(0)
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 2, Nodes: []string{env.Worker(1)}, Checks: fixtures.NoChecks})
	service := web.Expose(ctx)
	// The baseline has a pod and a client of its own, as it must hold throughout the flood.
	calm := env.Deploy(ctx, fixtures.Workload{Name: "calm", Replicas: 1}).Backends()
	Expect(env.Probe(ctx, PodIPs(calm, model.UDP), probe.FromNodes().On(home)).Baseline(ctx)).To(Reach(calm))
	env.ObserveUntil(ctx, service.Created, env.Deadlines.Programming)

	sustained := 0
	for streams := 1; streams <= mostStreams; streams *= 2 {
		planned := streams * int(window/interval)
		answered, cores, mebibytes := flood(ctx, env, home, slices.Repeat(service.ClusterIP(model.HTTP)[:1], streams))
		row := fmt.Sprint(planned/int(window.Seconds()), " a second")
		env.Note(table, row, "answered", fmt.Sprintf("%.1f%%", 100*float64(answered)/float64(planned)))
		env.Note(table, row, "of a core", fmt.Sprintf("%.1f%%", 100*cores))
		env.Note(table, row, "MiB", fmt.Sprintf("%.0f", mebibytes))
		if answered < planned*99/100 {
			break
		}
		sustained = streams
	}
	Expect(env.Fact("a client sustains one stream", fmt.Sprint(sustained > 0))).To(Be("true"))
}

// flood probes outside the scenario's history, as the aim is to make probes fail.
func flood(ctx context.Context, env *Env, node string, targets Targets) (answered int, cores, mebibytes float64) {
	recorder := history.NewRecorder("flood", 0)
	prober := probe.New(env.Cluster, recorder)
	defer prober.Close()
	_, err := prober.Start(ctx, targets, probe.FromPods().On(node), probe.Every(interval))
	env.Require(err, "start probing")

	before, _ := clientUsage(ctx, env, node)
	from := history.Now()
	env.Observe(ctx, window+overhang)
	after, mebibytes := clientUsage(ctx, env, node)
	cores = (after - before).Seconds() / time.Since(from).Seconds()

	for _, stream := range recorder.Snapshot().Streams {
		for _, sample := range stream.Samples {
			if sample.Outcome == history.Answered && !sample.Start.Before(from) && sample.Start.Before(from.Add(window)) {
				answered++
			}
		}
	}
	return answered, cores, mebibytes
}

// clientUsage returns the processor time that a node's client in a pod has had, and its resident memory.
func clientUsage(ctx context.Context, env *Env, name string) (ran time.Duration, mebibytes float64) {
	node, err := env.Cluster.Node(name)
	env.Require(err, "find "+name)
	output, err := node.Shell(ctx, `cd /proc/"$(pgrep --full "^/agent serve --control=$1")"
		while read -r ran _; do total=$((total + ran)); done < <(cat task/*/schedstat)
		echo "$total" "$(grep VmRSS status)"`, clients.PodSocket)
	env.Require(err, "look at the client")
	var kibibytes float64
	_, err = fmt.Sscanf(output, "%d VmRSS: %f", &ran, &kibibytes)
	env.Require(err, "read what the client uses")
	return ran, kibibytes / 1024
}
