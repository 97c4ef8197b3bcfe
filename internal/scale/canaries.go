package scale

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

const (
	// Several canaries give more changes in the same time, and stand at several places in a proxy's rules.
	canaryCount  = 5
	changesEach  = 20
	longestPhase = 90 * time.Second
	// A latency is as exact as the probes are close. Among many Services each costs a node more, and they must not slow what they time.
	closestProbes = 100 * time.Millisecond
	gapPerService = 25 * time.Microsecond
	// longestWait is how long a change is waited for, after which it has never come.
	longestWait = 5 * time.Minute

	// openingProbes is how many connections each node opens to each canary.
	openingProbes = 80
)

// canaries are Services whose one endpoint moves among the ports of one backend. Their slices are written here, so that no controller
// stands between a change and the proxies.
type canaries struct {
	drill    *drill.Drill
	backend  netip.Addr
	interval time.Duration
	all      []*canary
}

type canary struct {
	name    string
	target  model.Target
	streams []int
	random  *rand.Rand

	mu   sync.Mutex
	port uint16
	// reached is since when each node's probes have been answered at that port, and at no other.
	reached map[string]time.Time
}

// setUp returns once every node has the canaries. The baseline passes no proxy, as how late those are is what is asked.
func setUp(ctx context.Context, d *drill.Drill, size int, seed int64) (*canaries, error) {
	c := d.Cluster
	web, err := d.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 1, Nodes: []string{c.Workers()[0].Name}, Canary: true})
	if err != nil {
		return nil, err
	}
	pod := web.Backends()[0]
	cs := &canaries{drill: d, interval: max(closestProbes, time.Duration(size)*gapPerService), backend: c.MainFamily().First(pod.Addresses()...)}
	direct, err := d.Prober.Start(ctx, []model.Target{{Route: model.ByPodIP, Protocol: model.TCP, Address: cs.backend, Port: fixtures.TCPPort}}, probe.FromPods())
	if err != nil {
		return nil, err
	}
	if err := d.ProveServed(ctx, "the backend answers", direct, web.Backends()); err != nil {
		return nil, err
	}
	for _, stream := range direct {
		d.Prober.Stop(stream)
	}

	d.Act("creating the canaries")
	for i := range canaryCount {
		if err := cs.add(ctx, fmt.Sprint("canary-", i), rand.New(rand.NewPCG(uint64(seed), uint64(i)))); err != nil {
			return nil, err
		}
	}
	for _, next := range cs.all {
		if _, err := next.await(ctx, c.NodeNames()); err != nil {
			return nil, err
		}
	}
	return cs, nil
}

func (cs *canaries) add(ctx context.Context, name string, random *rand.Rand) error {
	d := cs.drill
	if _, err := d.API.DiscoveryV1().EndpointSlices(d.Namespace).Create(ctx, fixtures.Slice(name, fixtures.FirstCanaryPort, cs.backend), metav1.CreateOptions{}); err != nil {
		return err
	}
	service, err := d.API.CoreV1().Services(d.Namespace).Create(ctx, fixtures.ListedService(name), metav1.CreateOptions{})
	if err != nil {
		return err
	}
	c := &canary{
		name: name, random: random, port: fixtures.FirstCanaryPort, reached: map[string]time.Time{},
		target: model.Target{Route: model.ByClusterIP, Protocol: model.TCP, Address: kube.Service(service).ClusterIPs()[0], Port: fixtures.TCPPort},
	}
	cs.all = append(cs.all, c)
	// From the nodes, as a CNI may take its pods past the proxy.
	c.streams, err = d.Prober.Start(ctx, []model.Target{c.target}, probe.FromNodes(), probe.Every(cs.interval))
	h := d.Recorder.Snapshot()
	for _, index := range c.streams {
		node := h.Streams[index].Client.Node
		d.Recorder.Divert(index, func(sample history.Sample) { c.take(node, d.Namespace, sample) })
	}
	return err
}

func (c *canary) take(node, namespace string, sample history.Sample) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch _, known := c.reached[node]; {
	case sample.Outcome != history.Answered:
	case sample.Backend.Port != c.port || sample.Backend.Namespace != namespace:
		delete(c.reached, node)
	case !known:
		c.reached[node] = sample.Start
	}
}

// await returns since when each of some nodes has followed the last change. With an error, it returns those that have.
func (c *canary) await(ctx context.Context, nodes []string) (reached map[string]time.Time, err error) {
	err = cluster.AwaitUpTo(ctx, longestWait, "every node to follow "+c.name, func(context.Context) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		reached = maps.Clone(c.reached)
		if i := slices.IndexFunc(nodes, func(node string) bool { return reached[node].IsZero() }); i >= 0 {
			return fmt.Errorf("%s has not", nodes[i])
		}
		return nil
	})
	return reached, err
}

// move points a canary at the next port.
func (cs *canaries) move(ctx context.Context, c *canary) (history.Moment, error) {
	c.mu.Lock()
	c.port = fixtures.FirstCanaryPort + (c.port-fixtures.FirstCanaryPort+1)%fixtures.CanaryPorts
	clear(c.reached)
	slice := fixtures.Slice(c.name, int32(c.port), cs.backend)
	c.mu.Unlock()

	cause := history.Moment{What: "a change to " + c.name, Began: history.Now()}
	// kube-proxy measures its own latency from this, and only for slices that have it.
	slice.Annotations = map[string]string{corev1.EndpointsLastChangeTriggerTime: cause.Began.Format(time.RFC3339Nano)}
	_, err := cs.drill.API.DiscoveryV1().EndpointSlices(cs.drill.Namespace).Update(ctx, slice, metav1.UpdateOptions{})
	cause.At = history.Now()
	return cause, err
}

// changeMany changes each canary again and again, as soon as every node has followed. Even with an error it returns what it saw.
func (cs *canaries) changeMany(ctx context.Context) (changes, error) {
	until := time.Now().Add(longestPhase)
	made := make([]changes, len(cs.all))
	var work errgroup.Group
	for i, c := range cs.all {
		work.Go(func() error {
			for len(made[i]) < changesEach && time.Now().Before(until) {
				// Or every change would come just after a sync.
				pause := time.Duration(c.random.Int64N(int64(cs.drill.Cluster.Profile.Timings.MinSyncPeriod)))
				select {
				case <-ctx.Done():
					return context.Cause(ctx)
				case <-time.After(pause):
				}
				cause, err := cs.move(ctx, c)
				if err != nil {
					return err
				}
				reached, err := c.await(ctx, cs.drill.Cluster.NodeNames())
				made[i] = append(made[i], change{cause, reached, history.Now()})
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := work.Wait()
	return slices.Concat(made...), err
}

// timeRestart returns how long after a proxy's exit its successor has followed a change that was made then.
func (cs *canaries) timeRestart(ctx context.Context) (time.Duration, error) {
	d := cs.drill
	workers := d.Cluster.Workers()
	node := workers[len(workers)-1].Name
	outage, err := d.Inject(ctx, fault.RestartProxy(node))
	if err != nil {
		return 0, err
	}
	cause, err := cs.move(ctx, cs.all[0])
	if err != nil {
		return 0, err
	}
	reached, late := cs.all[0].await(ctx, d.Cluster.NodeNames())
	_, err = outage.Heal(ctx)
	return reached[node].Sub(cause.Began), errors.Join(late, err)
}

// timeOpening returns how long each node took to open connections to the canaries.
func (cs *canaries) timeOpening(ctx context.Context) (map[string][]time.Duration, error) {
	d := cs.drill
	d.Act("opening connections")
	var targets []model.Target
	for _, c := range cs.all {
		for _, stream := range c.streams {
			d.Prober.Stop(stream)
		}
		target := c.target
		target.Route = model.ByHealthCheck // which sends nothing once it is connected
		targets = append(targets, target)
	}
	streams, err := d.Prober.Start(ctx, targets, probe.FromNodes(), probe.Every(cs.interval))
	if err != nil {
		return nil, err
	}
	var times map[string][]time.Duration
	err = cluster.Await(ctx, "the connections", func(context.Context) (err error) {
		times = map[string][]time.Duration{}
		h := d.Recorder.Snapshot()
		for _, index := range streams {
			stream := h.Streams[index]
			opened := slices.DeleteFunc(slices.Clone(stream.Samples), func(s history.Sample) bool { return s.Outcome != history.Healthy })
			if len(opened) < openingProbes {
				err = fmt.Errorf("%s has opened %d", stream, len(opened))
			}
			for _, sample := range opened {
				times[stream.Client.Node] = append(times[stream.Client.Node], sample.Took)
			}
		}
		return err
	})
	return times, err
}
