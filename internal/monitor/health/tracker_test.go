package health_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/monitor/health"
	"github.com/netdrill/netdrill/internal/monitor/round"
)

const length = 15 * time.Second

// results are what a round can show of a node, by a letter.
var results = map[rune]round.Result{
	'.': showing(round.Proxy, round.Reading{Standing: round.Passed}),
	's': showing(round.Proxy, round.Reading{Standing: round.Wrong, Answered: true}),
	'l': showing(round.Proxy, round.Reading{Standing: round.Missed}),
	'?': showing(round.Proxy, round.Reading{Standing: round.Undecided}),
	'd': showing(round.DNS, round.Reading{Standing: round.Wrong}),
	'r': showing(round.DNS, round.Reading{Standing: round.Wrong, Answered: true}),
	'n': {Readings: map[round.Path]round.Reading{round.Proxy: {Standing: round.Undecided}, round.PodNetwork: {Standing: round.Wrong}}},
	'w': round.Merge(showing(round.Proxy, round.Reading{Standing: round.Passed}), round.Result{Watched: map[string]round.Connections{"shop/db": {Unreachable: "refused"}}}),
	'-': {Silence: "it is gone"},
	'_': {},
}

func showing(path round.Path, reading round.Reading) round.Result {
	result := round.Result{Readings: map[round.Path]round.Reading{}}
	for _, each := range round.Paths() {
		result.Readings[each] = round.Reading{Standing: round.Passed}
	}
	result.Readings[path] = reading
	return result
}

type trial struct {
	*health.Tracker

	now time.Time
	// next has what the rounds to come have beside their results.
	next health.Round
}

// newTrial has the nodes a, b and c. The first may have an excuse.
func newTrial(excuse health.State) *trial {
	t := &trial{now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	t.Tracker = health.NewTracker(t.now, 20*time.Second)
	t.excuse(excuse)
	return t
}

func (t *trial) excuse(excuse health.State) {
	t.SetNodes([]health.Node{{Name: "a", Excuse: excuse, Ready: excuse != health.Down}, {Name: "b", Ready: true}, {Name: "c", Ready: true}})
}

// play takes rounds with spaces between them. Each has a letter for each node.
func (t *trial) play(rounds string) health.Status {
	for letters := range strings.FieldsSeq(rounds) {
		r := t.next
		r.Began = t.now
		r.Ended = t.now.Add(length - time.Second)
		r.Length = length
		r.Results = map[string]round.Result{}
		for i, letter := range letters {
			r.Results[string(rune('a'+i))] = results[letter]
		}
		t.Finish(r)
		t.now = t.now.Add(length)
	}
	return t.Status(t.now)
}

// summary gives the verdict, each node's state, and the parts that have stalled.
func summary(status health.Status) string {
	words := []string{string(status.Verdict) + ":"}
	for _, node := range status.Nodes {
		words = append(words, string(node.State))
	}
	for _, stall := range status.Stalls {
		words = append(words, "at", string(stall.Part))
	}
	return strings.Join(words, " ")
}

func TestRoundsGiveStates(t *testing.T) {
	for name, c := range map[string]struct{ rounds, want string }{
		"nothing is known at first":             {"", "inconclusive: unknown unknown unknown"},
		"all follow":                            {"...", "pass: healthy healthy healthy"},
		"one round behind is not yet stale":     {"... s..", "inconclusive: lagging healthy healthy"},
		"a proxy that restarts":                 {"... s.. ... s.. l.. s..", "inconclusive: lagging healthy healthy"},
		"two rounds behind":                     {"... s.. s..", "fail: stale healthy healthy"},
		"wedged from the start":                 {"s.. s..", "fail: stale healthy healthy"},
		"most are wedged":                       {"ss. ss.", "fail: stale stale healthy"},
		"only a pass clears it":                 {"s.. s.. l.. ?.. -..", "fail: stale healthy healthy"},
		"it is cleared":                         {"s.. s.. ...", "pass: healthy healthy healthy"},
		"a silent node is never healthy":        {"... -..", "inconclusive: silent healthy healthy"},
		"a pass outlasts a round in doubt":      {"... ?..", "pass: healthy healthy healthy"},
		"but not several":                       {"... ?.. ?.. ?..", "inconclusive: unknown healthy healthy"},
		"none follows":                          {"... sss sss", "fail: unknown unknown unknown at proxies"},
		"a backend's node dies":                 {"... nn- nn-", "fail: healthy healthy silent at pod-network"},
		"and the canary moves on":               {"... nn- ..-", "inconclusive: healthy healthy silent"},
		"only a backend's own node reaches it":  {"nnn. nnn.", "fail: unknown unknown unknown at pod-network"},
		"one node is cut off from the backends": {"n.. n..", "fail: broken healthy healthy"},
		"one node is cut off from DNS":          {"d.. d..", "fail: broken healthy healthy"},
		"DNS is down":                           {"ddd ddd", "fail: unknown unknown unknown at dns"},
		"a name server is stale":                {"r.. r..", "fail: unknown healthy healthy at dns"},
		"a watched Service misses one round":    {"w.. ... w..", "pass: healthy healthy healthy"},
		"a watched Service misses two":          {"w.. w..", "fail: healthy healthy healthy"},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(summary(newTrial("").play(c.rounds))).To(Equal(c.want)) })
	}
}

func TestExcusesKeepANodeQuiet(t *testing.T) {
	for _, c := range []struct {
		excuse       health.State
		rounds, want string
	}{
		{health.Draining, "s.. s..", "pass: draining healthy healthy"},
		{health.Draining, "...", "pass: healthy healthy healthy"},
		{health.Down, "-.. -..", "pass: down healthy healthy"},
		{health.Excluded, "-..", "pass: excluded healthy healthy"},
		{health.Joining, "-.. s..", "pass: joining healthy healthy"},
		{health.Joining, "s.. s..", "fail: stale healthy healthy"},
	} {
		NewWithT(t).Expect(summary(newTrial(c.excuse).play(c.rounds))).To(Equal(c.want), "%s, %s", c.excuse, c.rounds)
	}
}

func TestANodeThatReturnsHasItsFullTime(t *testing.T) {
	trial := newTrial(health.Down)
	trial.play("s.. s..")
	trial.excuse("")
	NewWithT(t).Expect(summary(trial.play("s.."))).To(Equal("inconclusive: lagging healthy healthy"))
}

func TestAStalledControlPlaneBlamesNoNode(t *testing.T) {
	g, trial := NewWithT(t), newTrial("")
	trial.play("...")
	trial.next.Stopped = health.Endpoints
	g.Expect(summary(trial.play("___"))).To(Equal("inconclusive: healthy healthy healthy at endpoints"))
	g.Expect(summary(trial.play("___ ___"))).To(Equal("fail: unknown unknown unknown at endpoints"))
	trial.next.Stopped = health.Backends
	g.Expect(summary(trial.play("___ ___"))).To(Equal("inconclusive: unknown unknown unknown at backends"))
	trial.next.Stopped = ""
	g.Expect(summary(trial.play("..."))).To(Equal("pass: healthy healthy healthy"))
}

func TestNoNodeIsBlamedWhileItMayBeReturningToTheAPI(t *testing.T) {
	g, trial := NewWithT(t), newTrial("")
	trial.next.APIRecovering = true
	g.Expect(summary(trial.play("sss sss"))).To(Equal("inconclusive: unknown unknown unknown at proxies"))
	g.Expect(summary(trial.play("s.. s.."))).To(Equal("inconclusive: unknown healthy healthy"))
	trial.next.APIRecovering = false
	g.Expect(summary(trial.play("s.. s.."))).To(Equal("fail: stale healthy healthy"))
}

func TestAGlanceProvesOnlyANodeThatWasBehind(t *testing.T) {
	g, trial := NewWithT(t), newTrial("")
	began := trial.now
	trial.play("s..")
	staleAt, behind := trial.StaleAt("a")
	g.Expect(behind).To(BeTrue())
	g.Expect(staleAt).To(Equal(began.Add(20 * time.Second)))
	trial.Glance("a", results['s'], staleAt.Add(-time.Second))
	trial.Glance("b", results['s'], staleAt)
	g.Expect(summary(trial.Status(staleAt))).To(Equal("inconclusive: lagging healthy healthy"))
	trial.Glance("a", results['s'], staleAt)
	g.Expect(trial.Status(staleAt).Nodes[0]).To(And(HaveField("State", health.Stale), HaveField("Seconds", 20.0)))
}

func TestHealthLapsesIfTheRoundsStop(t *testing.T) {
	trial := newTrial("")
	trial.play("...")
	NewWithT(t).Expect(trial.Status(trial.now.Add(time.Minute)).Verdict).To(Equal(check.Inconclusive))
}

func TestANodeThatHasGoneLeavesNoSeries(t *testing.T) {
	g, trial, registry := NewWithT(t), newTrial(""), prometheus.NewPedanticRegistry()
	totals := health.NewTotals(registry)
	registry.MustRegister(health.Gauges(func() health.Status { return trial.Status(trial.now) }))
	trial.play("w.. w..")
	totals.Add("a", round.Merge(results['w'], round.Result{Latency: time.Second}))
	seriesOfA := func() (count int) {
		families, err := registry.Gather()
		g.Expect(err).NotTo(HaveOccurred())
		for _, family := range families {
			for _, metric := range family.GetMetric() {
				if labels := metric.GetLabel(); len(labels) > 0 && labels[0].GetValue() == "a" {
					count++
				}
			}
		}
		return count
	}
	g.Expect(seriesOfA()).To(Equal(9))
	for _, gone := range trial.SetNodes([]health.Node{{Name: "b"}}) {
		totals.Forget(gone)
	}
	g.Expect(seriesOfA()).To(BeZero())
}
