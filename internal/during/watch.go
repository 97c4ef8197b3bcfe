package during

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
)

const (
	app      = "web"
	replicas = 3
	// lookEvery is how often the API is asked. A watch would be as prompt, but may take a minute to return after an API server's restart.
	lookEvery      = 500 * time.Millisecond
	requestTimeout = 5 * time.Second
	reviveEvery    = 2 * time.Second
)

// Watch is the traffic that is held, and what keeps it going.
type Watch struct {
	drill   *drill.Drill
	traffic *traffic
	canary  *canary
	drains  *drains
}

// setUp returns once all the traffic is proven right. Its backends are as a careful user's: they are evicted one at a time, and
// serve on until every node can know of it.
func setUp(ctx context.Context, d *drill.Drill) (*Watch, error) {
	deadlines := d.Cluster.Profile.Deadlines()
	web, err := d.Deploy(ctx, fixtures.Workload{Name: app, Replicas: replicas, Roams: true, Canary: true, Linger: deadlines.ProxyReplaced().Limit})
	if err != nil {
		return nil, err
	}
	if err := web.Budget(ctx); err != nil {
		return nil, err
	}
	var exposure []fixtures.ServiceOption
	if d.Cluster.Offers.NodePorts {
		exposure = append(exposure, fixtures.NodePort)
	}
	steady, _, err := d.CreateService(ctx, fixtures.Service(app, exposure...))
	if err != nil {
		return nil, err
	}
	changing, _, err := d.CreateService(ctx, canaryService(exposure...))
	if err != nil {
		return nil, err
	}
	for _, service := range []*drill.Service{steady, changing} { // by hand, as a watch would record each of the canary's moves
		d.Recorder.AddEvent(history.Event{Kind: history.Change, Service: new(service.Current())})
	}

	w := &Watch{drill: d, canary: newCanary(d), drains: newDrains(d)}
	w.traffic, err = startTraffic(ctx, d, steady.Current(), changing.Current(), w.canary)
	if err != nil {
		return nil, err
	}
	if err := d.ProveServed(ctx, "all traffic is right", w.traffic.indexes(), web.Backends()); err != nil {
		return nil, err
	}
	w.traffic.beginTallies()
	return w, nil
}

// start keeps the canary moving, the drains known and the traffic going, until stop is called.
func (w *Watch) start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var loops sync.WaitGroup
	every := func(period time.Duration, work func(context.Context)) {
		loops.Go(func() { wait.UntilWithContext(ctx, work, period) })
	}
	ask := func(work func(context.Context) error) {
		every(lookEvery, func(ctx context.Context) {
			ctx, cancel := context.WithTimeout(ctx, requestTimeout)
			defer cancel()
			if work(ctx) != nil {
				w.canary.allowForAPI(history.Now())
			}
		})
	}
	ask(func(ctx context.Context) error { return w.canary.advance(ctx, w.traffic.canaryPorts()) })
	ask(w.drains.look)
	ask(w.traffic.leaveTerminating)
	every(drill.PollEvery, func(context.Context) { w.traffic.tend() })
	every(reviveEvery, w.traffic.revive)
	return func() {
		cancel()
		loops.Wait()
	}
}

// Act records a step of the change on the timeline.
func (w *Watch) Act(what string) { w.drill.Act(what) }

// Settle has the canary move once more, and waits until every open node has followed it and has been right for a periodic sync.
// Traffic that stays wrong is no error: it is given up on, and judged. The idle connections are tried meanwhile.
func (w *Watch) Settle(ctx context.Context) error {
	asked := history.Now()
	defer w.traffic.wake()()
	var awaited move
	err := cluster.Await(ctx, "the control plane to take a change to the canary", func(context.Context) (err error) {
		awaited, err = w.canary.firstShownSince(asked)
		return err
	})
	if err != nil {
		return err
	}
	hold := w.drill.Cluster.Profile.Timings.SyncPeriod
	return wait.PollUntilContextCancel(ctx, drill.PollEvery, true, func(context.Context) (bool, error) {
		awaited, _ = w.canary.firstShownSince(asked) // its deadline moves if the API fails
		overdue := history.Now().After(awaited.due.Add(hold + drill.Patience))
		return overdue || w.traffic.settled(awaited.began, hold, w.drains.has), nil
	})
}

// note records what the verdict covers.
func (w *Watch) note(ctx context.Context) {
	observe := func(row, text string) {
		w.drill.Recorder.AddObservation(history.Observation{Table: "The watch", Row: row, Column: w.drill.ID, Text: text})
	}
	observe("Probes", fmt.Sprint(w.traffic.probes()))
	observe("Changes to the canary", fmt.Sprint(w.canary.count()))
	observe("The longest gap between new connections", (2 * w.traffic.plan.interval(history.NewConnections)).Round(time.Millisecond).String())
	if joined := w.joined(ctx); len(joined) > 0 {
		observe("Not watched, as they joined meanwhile", strings.Join(joined, ", "))
	}
}

// joined returns the nodes that the run did not know at its start.
func (w *Watch) joined(ctx context.Context) (names []string) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	c := w.drill.Cluster
	nodes, _ := w.drill.API.CoreV1().Nodes().List(ctx, metav1.ListOptions{ResourceVersion: "0"}) // without the API, Settle has failed
	for _, node := range nodes.Items {
		left := func(unprobed cluster.UnprobedNode) bool { return unprobed.Name == node.Name }
		if _, err := c.Node(node.Name); err != nil && !slices.ContainsFunc(c.Unprobed, left) {
			names = append(names, node.Name)
		}
	}
	return names
}
