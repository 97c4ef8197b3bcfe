package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// dialsAtOnce keeps the API server of a large cluster prompt enough for each client's clock to be read.
const dialsAtOnce = 32

// exchange holds the links to the agents, and takes each stream's samples to the history that it belongs to.
type exchange struct {
	cluster *cluster.Cluster
	lasting bool

	linking sync.Mutex
	links   map[agent]*link
	last    int

	// routing is never held while a link is written to, so that reading one cannot wait for that.
	routing sync.Mutex
	routes  map[int]route
}

type route struct {
	link     *link
	recorder *history.Recorder
	index    int
}

func newExchange(c *cluster.Cluster) *exchange {
	return &exchange{cluster: c, links: map[agent]*link{}, routes: map[int]route{}}
}

// connect links to those of the senders' agents that have no live link, all at once.
func (x *exchange) connect(ctx context.Context, senders []Sender) error {
	x.linking.Lock()
	defer x.linking.Unlock()
	var missing []Sender
	for _, s := range senders {
		link, linked := x.links[s.agent]
		if (!linked || link.broken()) && !slices.ContainsFunc(missing, func(other Sender) bool { return other.agent == s.agent }) {
			missing = append(missing, s)
		}
	}
	links := make([]*link, len(missing))
	ctx, cancel := cluster.WithTimeout(ctx, cluster.SetupTimeout)
	defer cancel()
	var dialing errgroup.Group
	dialing.SetLimit(dialsAtOnce)
	for i, s := range missing {
		dialing.Go(func() (err error) {
			links[i], err = dial(ctx, s.agent.way(x.cluster, x.lasting), x.cluster.Offers.SharedClock, x)
			if err != nil {
				return fmt.Errorf("reach the client (%s): %w", s.Client(model.Target{}), err)
			}
			return nil
		})
	}
	err := dialing.Wait()
	for i, link := range links {
		if link != nil {
			x.links[missing[i].agent] = link
		}
	}
	return err
}

func (x *exchange) linked(to agent) bool {
	x.linking.Lock()
	defer x.linking.Unlock()
	link, linked := x.links[to]
	return linked && !link.broken()
}

// start sends an order, and returns the number that it gave the stream.
func (x *exchange) start(to agent, order wire.Probe, recorder *history.Recorder, index int) (int, error) {
	x.linking.Lock()
	defer x.linking.Unlock()
	link, linked := x.links[to]
	if !linked {
		return 0, errors.New("it is not connected")
	}
	x.last++
	order.Stream = x.last
	x.routing.Lock()
	x.routes[order.Stream] = route{link, recorder, index}
	x.routing.Unlock()
	return order.Stream, link.send(order)
}

// amend sets a stream's interval or, with zero, stops it.
func (x *exchange) amend(number int, interval time.Duration) {
	x.routing.Lock()
	route := x.routes[number]
	if interval == 0 {
		delete(x.routes, number)
	}
	x.routing.Unlock()
	// A link that has broken shows as a stream that stops reporting.
	_ = route.link.send(wire.Probe{Amend: true, Stream: number, Interval: interval})
}

// AddSample passes on a sample, unless its stream has been stopped.
func (x *exchange) AddSample(number int, sample history.Sample) {
	x.routing.Lock()
	defer x.routing.Unlock()
	if route, running := x.routes[number]; running {
		route.recorder.AddSample(route.index, sample)
	}
}

func (x *exchange) close() {
	x.linking.Lock()
	defer x.linking.Unlock()
	var closing sync.WaitGroup
	for _, link := range x.links {
		closing.Go(link.close)
	}
	closing.Wait()
	clear(x.links)
}
