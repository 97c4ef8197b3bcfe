package harness

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/internal/base/clock"
)

// Traffic is some streams of probes. They run until the scenario ends.
type Traffic struct {
	env     *Env
	streams []int
}

// Probe has each of some clients probe each of some targets.
func (e *Env) Probe(ctx context.Context, targets Targets, from probe.From, options ...probe.Option) Traffic {
	ginkgo.GinkgoHelper()
	streams, err := e.drill.Prober.Start(ctx, targets, from, options...)
	e.Require(err, "start probing")
	return Traffic{env: e, streams: streams}
}

// And returns both sets of streams.
func (t Traffic) And(other Traffic) Traffic {
	return Traffic{env: other.env, streams: slices.Concat(t.streams, other.streams)}
}

// Through keeps the streams whose backend is picked by a node's proxy.
func (t Traffic) Through(node string) Traffic {
	return t.where(func(s history.Stream) bool { return s.Target.Ingress(s.Client) == node })
}

// NotThrough keeps the streams that Through leaves out.
func (t Traffic) NotThrough(node string) Traffic {
	return t.where(func(s history.Stream) bool { return s.Target.Ingress(s.Client) != node })
}

// ThroughProxyOn is Through without the streams that a CNI takes past the proxy. A wedge can touch no others.
func (t Traffic) ThroughProxyOn(node string) Traffic {
	return t.Through(node).where(func(s history.Stream) bool { return t.env.Cluster.Profile.PassesProxy(s.Client, s.Target) })
}

// LastAnsweredBy keeps the streams whose latest answer came from a pod.
func (t Traffic) LastAnsweredBy(pod model.Pod) Traffic {
	return t.where(func(s history.Stream) bool {
		for _, sample := range slices.Backward(s.Samples) {
			if sample.Outcome == history.Answered {
				return sample.Backend.UID == pod.UID
			}
		}
		return false
	})
}

// Len returns the number of streams.
func (t Traffic) Len() int { return len(t.streams) }

// Except leaves out some of the streams.
func (t Traffic) Except(other Traffic) Traffic {
	t.streams = slices.DeleteFunc(slices.Clone(t.streams), func(i int) bool { return slices.Contains(other.streams, i) })
	return t
}

func (t Traffic) where(keep func(history.Stream) bool) Traffic {
	all := t.env.snapshot().Streams
	t.streams = slices.DeleteFunc(slices.Clone(t.streams), func(i int) bool { return !keep(all[i]) })
	return t
}

// Observe lets the probes run for a while, with every claim that has been made still standing. It can only add
// chances to fail, so it is no way to wait for a cluster.
func (e *Env) Observe(ctx context.Context, period time.Duration) {
	_ = clock.Wait(ctx, period) // the scenario's end reports an interruption
}

// ObserveUntil is Observe until a deadline has run from a cause.
func (e *Env) ObserveUntil(ctx context.Context, cause history.Moment, deadline history.Deadline) {
	e.Observe(ctx, time.Until(cause.At.Add(deadline.Limit)))
}

// ObserveBesideOthers is Observe for a Background scenario: until the scenarios beside it have ended, but for at least some time.
func (e *Env) ObserveBesideOthers(ctx context.Context, least time.Duration) {
	const longest = 20 * time.Minute // within what a spec, and an agent's orders, may last
	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()
	e.Observe(ctx, least)
	select {
	case <-ctx.Done():
	case <-e.othersEnded:
	}
}

// ObserveProbes is Observe until each stream has made a number of probes in all.
func (t Traffic) ObserveProbes(ctx context.Context, count int) {
	ginkgo.GinkgoHelper()
	streams := t.env.snapshot().Streams
	limit := cluster.SetupTimeout + time.Duration(count)*streams[t.streams[0]].Interval
	t.env.Require(cluster.AwaitUpTo(ctx, limit, "enough probes", func(context.Context) error {
		if behind := t.where(func(s history.Stream) bool { return len(s.Samples) < count }); behind.Len() > 0 {
			return fmt.Errorf("%d streams have made fewer than %d", behind.Len(), count)
		}
		return nil
	}), "go on probing")
}

// Probes returns how many the streams have made in all.
func (t Traffic) Probes() (count int) {
	streams := t.env.snapshot().Streams
	for _, index := range t.streams {
		count += len(streams[index].Samples)
	}
	return count
}

// MedianTime returns how long the streams' answers have taken, as a rule.
func (t Traffic) MedianTime() time.Duration {
	var samples []history.Sample
	streams := t.env.snapshot().Streams
	for _, index := range t.streams {
		samples = append(samples, streams[index].Samples...)
	}
	median, _ := history.MedianTime(samples)
	return median
}

// Silence has the streams send nothing until end is called. Those that are held stay open. end returns the silence as a
// cause, which takes effect as they speak again.
func (t Traffic) Silence(what string) (end func() history.Moment) {
	const never = 1000 * time.Hour
	e := t.env
	cause := e.drill.Act(what)
	for _, index := range t.streams {
		e.drill.Prober.Pace(index, never)
	}
	return func() history.Moment {
		streams := e.snapshot().Streams
		cause.At = history.Now()
		for _, index := range t.streams {
			e.drill.Prober.Pace(index, streams[index].Interval)
		}
		return cause
	}
}

// Window is traffic from some moment on: what the traffic matchers are applied to.
type Window struct {
	ctx     context.Context //nolint:containedctx // a Gomega matcher has no other way to get one
	traffic Traffic
	cause   history.Moment
}

// Since returns the traffic that follows a cause.
func (t Traffic) Since(ctx context.Context, cause history.Moment) Window {
	return Window{ctx, t, cause}
}

// Baseline returns the traffic from now on, for Reach.
func (t Traffic) Baseline(ctx context.Context) Window {
	return t.Since(ctx, drill.Start())
}
