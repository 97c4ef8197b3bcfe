package timeline_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/report/reporttest"
	"github.com/netdrill/netdrill/internal/report/timeline"
)

func TestThingsStandWhereTheyHappened(t *testing.T) {
	g := NewWithT(t)
	began := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	at := func(seconds int) time.Time { return began.Add(time.Duration(seconds) * time.Second) }
	answer := func(seconds int, uid string) history.Sample {
		return history.Sample{Start: at(seconds), Outcome: history.Answered, Backend: history.Identity{Pod: "db-0", UID: uid, Node: "worker"}}
	}
	h := &history.History{
		Began: began, Ended: at(100),
		Events: []history.Event{{At: at(20), Kind: history.Fault, Outage: 1}, {At: at(50), Kind: history.Heal, Outage: 1}},
		Streams: []history.Stream{{
			Client:  model.Client{Vantage: model.OnNode, Node: "worker2"},
			Samples: []history.Sample{answer(0, "a"), answer(10, "a"), {Start: at(25), Outcome: history.TimedOut}, answer(100, "b")},
		}},
		Claims: []history.Claim{{
			Kind: history.HappensWithin, Name: "it is noticed", Cause: history.Moment{At: at(20)}, Reached: at(32), Deadline: history.Deadline{Limit: 16 * time.Second},
		}},
	}
	laid := timeline.New(h, check.History(h))
	g.Expect(laid.Faults).To(Equal([]timeline.Span{{From: 20, Width: 30}}))
	g.Expect(laid.Claims).To(ConsistOf(And(HaveField("Converged", HaveValue(BeEquivalentTo(32))), HaveField("Deadline", HaveValue(BeEquivalentTo(36))))))
	g.Expect(laid.Ticks).To(HaveLen(6))
	paths := map[string]string{}
	for _, row := range laid.Lanes[0].Rows {
		paths[row.Label] = row.Probes.Path()
	}
	g.Expect(paths).To(Equal(map[string]string{"db-0 (worker)": "M0 1m0 0h1m49 0h1", "db-0 (worker) #2": "M0 1m499 0h1", "timed out": "M0 1m125 0h1"}))
}

func TestAFaultEndsAtTheHealThatHasItsNumber(t *testing.T) {
	began := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	at := func(seconds int) time.Time { return began.Add(time.Duration(seconds) * time.Second) }
	h := &history.History{Began: began, Ended: at(100), Events: []history.Event{
		{At: at(5), Kind: history.Fault, What: "injecting restart-proxy on worker"},
		{At: at(10), Kind: history.Fault, Outage: 1, What: "injecting freeze-proxy on worker"},
		{At: at(20), Kind: history.Fault, Outage: 2, What: "injecting freeze-proxy on worker2"},
		{At: at(30), Kind: history.Heal, Outage: 2, What: "healing freeze-proxy on worker2"},
		{At: at(60), Kind: history.Heal, Outage: 1, What: "healing freeze-proxy on worker"},
		{At: at(70), Kind: history.Fault, Outage: 3, What: "injecting freeze-proxy on worker"},
	}}
	NewWithT(t).Expect(timeline.New(h, check.Result{}).Faults).To(Equal([]timeline.Span{
		{From: 10, Width: 50},
		{From: 20, Width: 10},
		{From: 70, Width: 30},
	}))
}

func TestTheTableAndTheLanesBlameTheSameClients(t *testing.T) {
	g := NewWithT(t)
	h, err := history.Load(reporttest.Copy(t).History(reporttest.Deviating))
	g.Expect(err).NotTo(HaveOccurred())
	laid := timeline.New(h, check.History(h))
	var inLanes, inTable []string
	for _, lane := range laid.Lanes {
		if lane.Wrong > 0 {
			inLanes = append(inLanes, lane.Client)
		}
	}
	for _, source := range laid.Paths.Sources {
		if source.Cells[0].Verdict == check.Fail {
			inTable = append(inTable, source.Client)
		}
	}
	g.Expect(inLanes).To(And(Not(BeEmpty()), ConsistOf(inTable)))
	g.Expect(laid.Paths.Sources[:len(inTable)]).To(HaveEach(HaveField("Client", BeElementOf(inTable))), "they come first")
}
