package check_test

import (
	"math/rand/v2"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

const watchLength = time.Minute

// watch is a minute of traffic from two nodes, of which only worker's is given.
type watch struct {
	kind      history.Traffic
	worker    dataPlane
	budget    time.Duration
	drained   []history.Drained
	saturated []history.Period
}

func between(from, until time.Duration) history.Period {
	return history.Period{From: at(from), Until: at(until)}
}

func served(time.Duration) history.Sample {
	return history.Sample{Outcome: history.Answered, Backend: history.Identity{Namespace: "test", App: "web", Port: 7000}}
}

// but returns a data plane that gives another sample for some time.
func but(plane dataPlane, from, until time.Duration, sample history.Sample) dataPlane {
	return func(offset time.Duration) history.Sample {
		if offset >= from && offset < until {
			return sample
		}
		return plane(offset)
	}
}

func tallied(node string, kind history.Traffic, plane dataPlane, length time.Duration) history.Stream {
	stream := history.Stream{
		Client: model.Client{Vantage: model.InPod, Node: node}, Target: model.Target{Route: model.ByClusterIP, Protocol: model.TCP},
		Kind: kind, Held: kind == history.HeldConnections || kind == history.IdleConnections, Interval: interval, Timeout: timeout,
	}
	wanted := check.Wanted{Namespace: "test", App: "web", Ports: []uint16{7000}}
	tally := check.NewTally(stream)
	for offset := time.Duration(0); offset <= length; offset += interval {
		if sample := plane(offset); sample.Outcome != "" {
			sample.Start = at(offset)
			if kind == history.Canary {
				wanted.Changed = at(offset - 10*second)
			}
			tally.Add(sample, wanted)
		}
	}
	stream.Stretches = tally.Stretches()
	return stream
}

func (w watch) history(kind history.ClaimKind) (*history.History, history.Claim) {
	traffic := history.NewConnections
	if w.kind != "" {
		traffic = w.kind
	}
	h := &history.History{Saturated: w.saturated, Streams: []history.Stream{
		tallied("worker", traffic, w.worker, watchLength), tallied("worker2", traffic, served, watchLength),
	}}
	return h, history.Claim{
		Kind: kind, Cause: history.Moment{At: epoch}, Until: at(watchLength), Streams: []int{0, 1},
		Deadline: history.Deadline{Limit: w.budget}, Drained: w.drained,
	}
}

var (
	refusal  = history.Sample{Outcome: history.Refused}
	timedOut = history.Sample{Outcome: history.TimedOut, Took: timeout}
	reset    = history.Sample{Outcome: history.Reset}
	oldPort  = history.Sample{Outcome: history.Answered, Backend: history.Identity{Namespace: "test", App: "web", Port: 7001}}
	foreign  = history.Sample{Outcome: history.Answered, Backend: history.Identity{Namespace: "other", App: "web", Port: 7000}}
)

func TestNodesAreJudgedByTheirTimeInOutages(t *testing.T) {
	oneSecond := but(served, 10*second, 11*second, refusal)
	drained := func(from, until time.Duration, nodes ...string) (all []history.Drained) {
		for _, node := range nodes {
			all = append(all, history.Drained{Node: node, Period: between(from, until)})
		}
		return all
	}
	for name, c := range map[string]struct {
		watch
		verdict check.Verdict
		says    string
	}{
		"no loss":                            {watch{worker: served}, check.Pass, "had no outage"},
		"one lost probe":                     {watch{worker: but(served, 10*second, 10*second+interval, timedOut)}, check.Fail, "out for 0.04s"},
		"within the budget":                  {watch{worker: oneSecond, budget: 2 * second}, check.Pass, "from 00:00:10.000 UTC for 1.00s"},
		"outages add up":                     {watch{worker: but(oneSecond, 30*second, 32*second, refusal), budget: 2500 * time.Millisecond}, check.Fail, "3.00s in all"},
		"it never comes back":                {watch{worker: but(served, 59*second, time.Hour, refusal), budget: time.Hour}, check.Fail, "to the end"},
		"no budget is for a stranger":        {watch{worker: but(served, 10*second, 11*second, foreign), budget: time.Hour}, check.Fail, "never backed"},
		"stale rules":                        {watch{kind: history.Canary, worker: but(served, 10*second, 20*second, oldPort)}, check.Fail, "before a change"},
		"while it is drained":                {watch{worker: oneSecond, drained: drained(9*second, 12*second, "worker")}, check.Pass, "had no outage"},
		"while another is drained":           {watch{worker: oneSecond, drained: drained(9*second, 12*second, "worker2")}, check.Fail, "1.00s in all"},
		"past its drain":                     {watch{worker: oneSecond, drained: drained(9*second, 10600*time.Millisecond, "worker")}, check.Fail, "0.40s in all"},
		"a connection from before its drain": {watch{kind: history.HeldConnections, worker: but(served, 10*second, 15*second, timedOut), drained: drained(9*second, 11*second, "worker")}, check.Pass, "had no outage"},
		"all are drained":                    {watch{worker: served, drained: drained(9*second, 12*second, "worker", "worker2")}, check.Inconclusive, "none could be judged"},
		"a silent client":                    {watch{worker: but(served, 10*second, 13*second, history.Sample{})}, check.Inconclusive, "not watched for 3.0s"},
		"a client that stops":                {watch{worker: but(served, 50*second, time.Hour, history.Sample{})}, check.Inconclusive, "not watched"},
		"silent while drained":               {watch{worker: but(served, 10*second, 30*second, history.Sample{}), drained: drained(9*second, 25*second, "worker")}, check.Pass, ""},
		"time-outs under load":               {watch{worker: but(served, 10*second, 11*second, timedOut), saturated: []history.Period{between(9*second, 13*second)}}, check.Inconclusive, "overloaded"},
		"load does not explain refusal":      {watch{worker: oneSecond, saturated: []history.Period{between(0, time.Hour)}}, check.Fail, "refused"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			finding := check.Claim(c.history(history.Endures))
			g.Expect(finding.Verdict).To(Equal(c.verdict), finding.String())
			g.Expect(finding.String()).To(ContainSubstring(c.says))
		})
	}
}

func TestCutsAreFoundOnceAndAreNoOutage(t *testing.T) {
	for name, c := range map[string]struct {
		watch
		verdict check.Verdict
	}{
		"a held connection":       {watch{kind: history.HeldConnections, worker: but(served, 10*second, time.Hour, reset)}, check.Fail},
		"before its first answer": {watch{kind: history.HeldConnections, worker: but(served, 0, time.Hour, reset)}, check.Fail},
		"a stall is none":         {watch{kind: history.HeldConnections, worker: but(served, 10*second, 11*second, timedOut)}, check.Pass},
		"an idle one, not tried":  {watch{kind: history.IdleConnections, worker: but(served, second, time.Hour, history.Sample{})}, check.Inconclusive},
		"an idle one that slept through a drain": {watch{
			kind:    history.IdleConnections,
			worker:  but(but(served, second, 59*second, history.Sample{}), 59*second, time.Hour, reset),
			drained: []history.Drained{{Node: "worker", Period: between(10*second, 20*second)}},
		}, check.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			h, claim := c.history(history.Uncut)
			g.Expect(check.Claim(h, claim).Verdict).To(Equal(c.verdict))
			if c.verdict == check.Fail {
				g.Expect(check.Outages(h, claim)).To(ConsistOf(HaveField("Violation", check.ConnectionCut)))
			}
		})
	}
}

func TestAConnectionThatDiesSilentlyIsCutOnlyIfANewOneWorks(t *testing.T) {
	none := history.Sample{}
	dying := watch{kind: history.HeldConnections, worker: but(but(served, 10*second, 21*second, timedOut), 21*second, time.Hour, none)}
	for violation, successor := range map[check.Violation]dataPlane{check.ConnectionCut: served, check.Unanswered: but(served, 0, 25*second, timedOut)} {
		h, claim := dying.history(history.Endures)
		h.Streams = append(h.Streams, tallied("worker", dying.kind, but(successor, 0, 21*second, none), watchLength))
		claim.Streams = append(claim.Streams, 2)
		NewWithT(t).Expect(check.Outages(h, claim)).To(ConsistOf(And(HaveField("Violation", violation), HaveField("From", at(10*second)))))
	}
}

func TestAnHourOfLossTakesLittleRoomAndEveryProbeIsCounted(t *testing.T) {
	for seed, loss := range []float64{0, 0.001, 0.02, 0.1, 0.5, 1} {
		g, random := NewWithT(t), rand.New(rand.NewPCG(uint64(seed), 0))
		var sent, lost int
		stream := tallied("worker", history.NewConnections, func(offset time.Duration) history.Sample {
			sent++
			if random.Float64() >= loss {
				return served(offset)
			}
			lost++
			return refusal
		}, time.Hour)
		for _, stretch := range stream.Stretches {
			sent -= stretch.Probes
			lost -= stretch.Wrong
		}
		g.Expect([]int{sent, lost}).To(HaveEach(0), "loss %g", loss)
		g.Expect(len(stream.Stretches)).To(BeNumerically("<", 700), "loss %g", loss)
	}
}
