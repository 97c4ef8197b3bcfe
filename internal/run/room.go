package run

import (
	"context"
	"time"

	"github.com/netdrill/netdrill/internal/base/idle"
)

const (
	// scenarioCores is what a gentle scenario takes of a cluster with three nodes, with a margin for its busiest moments.
	scenarioCores = 0.8
	// dualStackCost is how many times as much it takes with two IP families: twice the probes, but no more pods.
	dualStackCost = 1.5
	// measureFor is long enough to see the last scenario start its pods.
	measureFor = 2 * time.Second
	// mostAtOnce is where the nodes' own limits bite, however large the machine.
	mostAtOnce = 8
)

// room says how many scenarios may play side by side without starving their own probes.
type room struct {
	// So many gentle ones may always play. More may join them, up to most, while cores are seen to be idle.
	always, most int
	// coresNeeded is how many must be idle for that.
	coresNeeded float64
	// idleCores measures them, and returns early with none if ctx ends.
	idleCores func(ctx context.Context) float64
	// sharesOutages says that the scenarios that can watch one outage together do so.
	sharesOutages bool
}

// roomFor returns room for so many, however busy the machine is.
func roomFor(count int) room { return room{always: count, most: count, sharesOutages: count > 1} }

func (p plan) roomOn(cores int) room {
	const (
		clustersOwn  = 1 // core, for the API server, the kubelets and the starting of pods
		nodesToACore = 3 // as a scenario has streams from, and to, every node
		// Scenarios that share an outage start together, however busy the machine, but they mostly wait.
		nodesToACoreForSharing = 2
	)
	switch {
	case p.Parallel > 0:
		return roomFor(p.Parallel)
	case !p.cluster.Offers.SharedProcessors && p.cluster.Cores == 0:
		return roomFor(min(cores, mostAtOnce))
	}
	joining := 2
	if !p.cluster.Offers.SharedProcessors { // the nodes are in a virtual machine, of which this one's idle cores say nothing
		cores = p.cluster.Cores
		joining = 0
	}
	nodes := max(len(p.cluster.Profile.Nodes.Names()), nodesToACore)
	always := min(max((cores-clustersOwn)*nodesToACore/nodes, 1), mostAtOnce)
	coresNeeded := scenarioCores * float64(nodes) / nodesToACore
	if p.cluster.Profile.DualStack() {
		coresNeeded *= dualStackCost
	}
	return room{
		always:        always,
		most:          min(always+joining, mostAtOnce),
		coresNeeded:   coresNeeded,
		idleCores:     measureIdleCores,
		sharesOutages: nodes <= cores*nodesToACoreForSharing,
	}
}

// besideBackground returns the room that the background scenarios leave. Together they take the last place that idle cores
// could open: they probe little, but through every other scenario's busiest moment.
func (r room) besideBackground() room {
	r.most = max(r.always, r.most-1)
	return r
}

// measureIdleCores finds none where they cannot be measured.
func measureIdleCores(ctx context.Context) float64 {
	before, unreadBefore := idle.Read()
	select {
	case <-ctx.Done():
		return 0
	case <-time.After(measureFor):
	}
	after, unreadAfter := idle.Read()
	if unreadBefore != nil || unreadAfter != nil {
		return 0
	}
	return after.CoresSince(before)
}

// playEach starts each scenario in turn, as soon as there is room for it, and returns when all have ended. It starts
// none once ctx has ended.
func (r room) playEach(ctx context.Context, scenarios []Scenario, play func(Scenario)) {
	ended := make(chan struct{}, len(scenarios))
	playing := 0
	for _, scenario := range scenarios {
		for !r.admits(ctx, playing, ended) {
			<-ended
			playing--
		}
		if ctx.Err() != nil {
			break
		}
		playing++
		go func() {
			play(scenario)
			ended <- struct{}{}
		}()
	}
	for range playing {
		<-ended
	}
}

// admits reports whether one more scenario may join those that are playing.
func (r room) admits(ctx context.Context, playing int, ended <-chan struct{}) bool {
	if playing < r.always {
		return true
	}
	return playing < r.most && r.hasIdleCores(ctx, ended)
}

// hasIdleCores waits until enough cores are idle for one more scenario, or else until one has ended.
func (r room) hasIdleCores(ctx context.Context, ended <-chan struct{}) bool {
	for len(ended) == 0 && ctx.Err() == nil {
		if r.idleCores(ctx) >= r.coresNeeded {
			return true
		}
	}
	return false
}
