// Package scale measures a cluster's proxies, from packets, as the cluster is filled with more and more Services.
package scale

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/run"
)

const (
	mostSizes = 10
	// mostNodes is how many are measured, of a large cluster's.
	mostNodes = 20
)

// Sizes are numbers of background Services.
type Sizes []int

// Scenarios returns one for each size, from the least, or the mistake in the sizes.
func (s Sizes) Scenarios(profile.Profile) (scenarios []run.Scenario, err error) {
	sizes := slices.Compact(slices.Sorted(slices.Values(s)))
	if len(sizes) == 0 || len(sizes) > mostSizes || sizes[0] < 1 || sizes[len(sizes)-1] > profile.MostBackgroundServices {
		return nil, fmt.Errorf("--services must be 1 to %d numbers from 1 to %d, such as 100,1000,10000", mostSizes, profile.MostBackgroundServices)
	}
	var all series
	for _, size := range sizes {
		play := func(ctx context.Context, handle run.Handle) (*history.History, error) {
			return all.play(ctx, handle, size), nil
		}
		scenarios = append(scenarios, run.Scenario{
			ID: id(size), Summary: fmt.Sprintf("follows changes in time among %d other Services", size), Turn: run.First,
			Program: &run.Program{BackgroundServices: size, Play: play},
		})
	}
	return scenarios, nil
}

func id(size int) string { return fmt.Sprint("scale/", size) }

// series is what one size's measurement tells the next.
type series struct {
	// firstMissed is the least size at which a change was late, or zero.
	firstMissed int
}

func (s *series) play(ctx context.Context, handle run.Handle, size int) *history.History {
	c := handle.Cluster.Sample(mostNodes, rand.New(rand.NewPCG(uint64(handle.Seed), 0)))
	d, err := drill.Begin(ctx, drill.Config{
		ID: id(size), Cluster: c, EvidenceDir: handle.Folder.Evidence(id(size)),
		Log: func(line string) { handle.Log.Printf("  %s: %s", id(size), line) },
	})
	if err == nil {
		err = s.measure(ctx, d, handle, size)
	}
	return d.Finish(ctx, err)
}

func (s *series) measure(ctx context.Context, d *drill.Drill, handle run.Handle, size int) error {
	canaries, err := setUp(ctx, d, size, handle.Seed)
	if err != nil {
		return err
	}
	out := tables{d.Recorder, size}

	before := readProxies(ctx, d.Cluster)
	d.Act("changing the canaries' endpoints")
	changes, err := canaries.changeMany(ctx)
	after := readProxies(ctx, d.Cluster)
	if len(changes) == 0 {
		return errors.Join(errors.New("no change was made"), err)
	}
	deadline := d.Cluster.Profile.Deadlines().Programming
	changes.claim(d, deadline)
	if s.firstMissed == 0 && changes.late(d.Cluster.NodeNames(), deadline) > 0 {
		s.firstMissed = size
	}
	out.latency(changes, d.Cluster.NodeNames(), ownLatency(before, after))
	out.deadline(changes, d.Cluster.NodeNames(), deadline, s.firstMissed)
	out.usage(d.Cluster.NodeNames(), before, after)
	if err != nil {
		return err
	}

	if d.Cluster.Offers.NodeShell && d.Cluster.Profile.Proxy().Process != "" {
		took, err := canaries.timeRestart(ctx)
		if err != nil {
			return err
		}
		out.restart(took)
	}

	// Without churn, as a sync that takes the processor would be timed in the rules' place.
	handle.Background.Pause()
	defer handle.Background.Churn(ctx)
	opening, err := canaries.timeOpening(ctx)
	out.opening(d.Cluster.NodeNames(), opening)
	return err
}
