package round_test

import (
	"net/netip"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/monitor/round"
)

const targetPort = 7003

var (
	began     = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	clusterIP = netip.MustParseAddr("10.96.0.7")
	watchedAt = netip.MustParseAddrPort("10.96.0.9:443")
	backend   = model.Pod{Name: "b", UID: "b", Node: "n2", Address: netip.MustParseAddr("10.244.2.2"), Labels: map[string]string{"slot": "b"}, Ready: true}
	agent     = model.Pod{UID: "agent", Node: "n1", Address: netip.MustParseAddr("10.244.1.2")}
)

func plan() round.Plan {
	ports := []model.Port{{Name: "tcp", Transport: model.TCP, Port: 7000, TargetPort: targetPort}, {Name: "udp", Transport: model.UDP, Port: 7000, TargetPort: targetPort}}
	return round.Plan{
		Began: began, Ends: began.Add(14 * time.Second), Deadline: 5 * time.Second,
		Watched: []round.Watched{{Name: "shop/db", Addresses: []netip.AddrPort{watchedAt}}},
		Canary: &round.Canary{
			Namespace: "monitor", Backend: backend,
			Service:  model.Service{Name: "canary", Selector: backend.Labels, ClusterIP: clusterIP, Ports: ports},
			Headless: model.Service{Name: "name", Selector: backend.Labels, Headless: true, Ports: ports},
		},
	}
}

// probe is one that an agent makes, with the answer that it gets in a healthy cluster.
type probe struct {
	*wire.Sample

	order wire.Probe
	at    time.Duration
	count int
}

func (p probe) proxied() bool { return p.order.Address.Addr() == clusterIP }
func (p probe) direct() bool  { return p.order.Address.Addr() == backend.Address }
func (p probe) lookup() bool  { return p.order.Lookup != nil }

func (p probe) fail(outcome string) {
	*p.Sample = wire.Sample{Stream: p.Stream, Start: p.Start, Outcome: outcome}
}

// play reports from an agent whose clock is an hour ahead, and whose node masquerades everything.
func play(d *round.Drill, from, until time.Time, roundTrip time.Duration, change func(probe)) round.Result {
	order := d.Order(from, until)
	report := wire.Report{Began: from.Add(time.Hour)}
	for _, stream := range order.Probes {
		for count, at := 0, stream.After+stream.Interval/2; at < order.For; count, at = count+1, at+stream.Interval {
			sample := wire.Sample{Stream: stream.Stream, Start: report.Began.Add(at), Took: time.Millisecond, Outcome: wire.Healthy}
			p := probe{&sample, stream.Probe, from.Add(at).Sub(began), count}
			switch {
			case p.lookup():
				sample.Outcome = wire.Resolved
				sample.Records = []string{backend.Address.String()}
			case !stream.Check:
				sample.Outcome = wire.Answered
				sample.Reply = &wire.Reply{Pod: backend.Name, UID: backend.UID, Port: targetPort, Source: netip.MustParseAddrPort("192.0.2.1:1")}
				sample.ReplyFrom = stream.Address
			}
			change(p)
			report.Samples = append(report.Samples, sample)
		}
	}
	d.Record(round.Exchange{Asked: from, Acknowledged: from.Add(roundTrip), Until: until, Report: report})
	return d.Judge()
}

func playWhole(change func(probe)) round.Result {
	return play(plan().For(agent), began, plan().Ends, 0, change)
}

// when returns a change to the probes that meet a condition.
func when(condition func(probe) bool, change func(probe)) func(probe) {
	return func(p probe) {
		if condition(p) {
			change(p)
		}
	}
}

func oldBackend(p probe) { p.Reply.UID = "a" }
func timeOut(p probe)    { p.fail(wire.TimedOut) }

func until(seconds int) func(probe) bool {
	return func(p probe) bool { return p.proxied() && p.at < time.Duration(seconds)*time.Second }
}

func TestEachPathIsJudged(t *testing.T) {
	const passed, undecided, missed, wrong = round.Passed, round.Undecided, round.Missed, round.Wrong
	for name, c := range map[string]struct {
		change              func(probe)
		proxy, network, dns round.Standing
	}{
		"follows just in time":         {when(until(5), oldBackend), passed, passed, passed},
		"follows late":                 {when(until(8), oldBackend), missed, passed, passed},
		"keeps the old backend":        {when(probe.proxied, oldBackend), wrong, passed, passed},
		"keeps an old port of the pod": {when(probe.proxied, func(p probe) { p.Reply.Port -= 3 }), wrong, passed, passed},
		"keeps the old beside the new": {when(func(p probe) bool { return p.proxied() && p.count%2 == 0 }, oldBackend), wrong, passed, passed},
		"is stale for UDP alone":       {when(func(p probe) bool { return p.proxied() && p.order.Protocol == "UDP" }, oldBackend), wrong, passed, passed},
		"never had the Service":        {when(probe.proxied, timeOut), wrong, passed, passed},
		"loses one probe near the end": {when(func(p probe) bool { return p.proxied() && p.count == 32 }, timeOut), missed, passed, passed},
		"cannot reach the backend":     {when(func(p probe) bool { return p.proxied() || p.direct() }, timeOut), undecided, wrong, passed},
		"cannot reach DNS":             {when(probe.lookup, timeOut), passed, passed, wrong},
		"is told an old address":       {when(probe.lookup, func(p probe) { p.Records = []string{"10.244.9.9"} }), passed, passed, wrong},
		"cannot send":                  {func(p probe) { p.fail(wire.NotSent) }, undecided, undecided, undecided},
	} {
		t.Run(name, func(t *testing.T) {
			readings := playWhole(c.change).Readings
			got := []round.Standing{readings[round.Proxy].Standing, readings[round.PodNetwork].Standing, readings[round.DNS].Standing}
			NewWithT(t).Expect(got).To(Equal([]round.Standing{c.proxy, c.network, c.dns}), "%+v", readings)
		})
	}
}

func TestAReportWithoutProbesPassesNothing(t *testing.T) {
	d := plan().For(agent)
	d.Record(round.Exchange{Asked: began, Acknowledged: began, Until: plan().Ends, Report: wire.Report{Samples: []wire.Sample{{Stream: 99}}}})
	NewWithT(t).Expect(d.Judge().Readings).To(HaveEach(HaveField("Standing", round.Undecided)))
}

func TestProbesThatCannotBeTimedCanFailButNotPass(t *testing.T) {
	g := NewWithT(t)
	slow := func(change func(probe)) round.Result {
		return play(plan().For(agent), began, plan().Ends, 3*time.Second, change)
	}
	right := slow(func(probe) {})
	g.Expect(right.Readings[round.Proxy].Standing).To(Equal(round.Undecided))
	g.Expect(right.Latency).To(BeZero())
	g.Expect(slow(when(probe.proxied, oldBackend)).Readings[round.Proxy].Standing).To(Equal(round.Wrong))
}

func TestOnlyProbesAfterTheDeadlineAreCounted(t *testing.T) {
	g := NewWithT(t)
	inTime := playWhole(when(until(2), oldBackend))
	g.Expect(inTime.Latency).To(BeNumerically("~", 2200*time.Millisecond, 210*time.Millisecond))
	g.Expect(inTime.Misrouted + inTime.Failed).To(BeZero())

	stale := playWhole(func(p probe) {
		when(probe.proxied, oldBackend)(p)
		when(probe.lookup, timeOut)(p)
	})
	g.Expect(stale.Latency).To(Equal(14 * time.Second))
	g.Expect([]int{stale.Probes, stale.Misrouted, stale.Failed}).To(Equal([]int{68, 42, 26}))
}

func TestAGlanceShowsAStaleNodeAndDoesNotSpoilAPass(t *testing.T) {
	g := NewWithT(t)
	early, worthwhile := plan().Glance(began)
	g.Expect(worthwhile).To(BeTrue())
	g.Expect(play(plan().For(agent), began, early, 0, when(probe.proxied, timeOut)).Readings[round.Proxy].Standing).To(Equal(round.Wrong))

	d := plan().For(agent)
	play(d, began, early, 0, func(probe) {})
	g.Expect(play(d, early, plan().Ends, 0, func(probe) {}).Readings).To(HaveEach(HaveField("Standing", round.Passed)))
	_, worthwhile = plan().Glance(began.Add(time.Minute))
	g.Expect(worthwhile).To(BeFalse())
}

func TestTheNameIsNotAskedForBeforeTheDeadline(t *testing.T) {
	var first time.Duration
	playWhole(when(func(p probe) bool { return p.lookup() && p.count == 0 }, func(p probe) { first = p.at }))
	NewWithT(t).Expect(first).To(BeNumerically(">=", plan().Deadline))
}

func TestAWatchedServiceIsUnreachableOnlyIfEveryConnectionFails(t *testing.T) {
	g := NewWithT(t)
	refuse := func(count int) round.Connections {
		return playWhole(when(func(p probe) bool { return p.order.Check && p.count < count }, func(p probe) { p.fail(wire.Refused) })).Watched["shop/db"]
	}
	g.Expect(refuse(2)).To(Equal(round.Connections{Made: 3, Failed: 2}))
	g.Expect(refuse(3)).To(Equal(round.Connections{Made: 3, Failed: 3, Unreachable: "10.96.0.9:443: refused"}))
}

func TestAStrangersNameStaysText(t *testing.T) {
	result := playWhole(when(probe.proxied, func(p probe) { *p.Reply = wire.Reply{UID: "x", Pod: "\x1b[2J\n" + string(make([]byte, 9000))} }))
	NewWithT(t).Expect(result.Readings[round.Proxy].Text).To(MatchRegexp(`^[^\x00-\x1f]{50,300}$`))
}

func TestANodeIsAsBadAsItsWorstAgent(t *testing.T) {
	g := NewWithT(t)
	merged := round.Merge(playWhole(when(probe.proxied, oldBackend)), playWhole(func(probe) {}), round.Result{Silence: "gone"})
	g.Expect(merged.Readings[round.Proxy].Standing).To(Equal(round.Wrong))
	g.Expect(merged.Silence).To(Equal("gone"))
}
