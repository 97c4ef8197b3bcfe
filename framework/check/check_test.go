package check_test

import (
	"cmp"
	"net/netip"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

var old, fresh = pods("old", 2), pods("new", 2)

func violations(result check.Result) []check.Violation {
	var found []check.Violation
	for _, finding := range result.Findings {
		for _, detail := range finding.Details {
			if detail.Verdict == check.Fail {
				found = append(found, detail.Violation)
			}
		}
	}
	return found
}

func healthy() change {
	return change{before: old, after: fresh, plane: spread(2, old).then(second, spread(3, fresh)), length: 20 * second}
}

func TestAClaimDoesNotTakeAStrangerForAStaleBackend(t *testing.T) {
	g, c := NewWithT(t), healthy()
	c.plane = spread(0, pods("x", 1))
	result := check.History(c.history())
	g.Expect(result.Verdict).To(Equal(check.Fail))
	g.Expect(result.Reason).To(ContainSubstring("x-0"))
	g.Expect(violations(result)).To(ConsistOf(check.Stranger, check.Stranger), "one from the claim, and one from the standing check")
}

func TestVerdictOnAChange(t *testing.T) {
	stale, right := spread(2, old), spread(3, fresh)
	one := func(pod model.Pod) dataPlane { return spread(0, model.Pods{pod}) }
	for name, test := range map[string]struct {
		change    change
		verdict   check.Verdict
		violation check.Violation
		reason    string
	}{
		"in time":              {change: change{plane: stale.then(second, right)}, verdict: check.Pass},
		"through an outage":    {change: change{plane: always(history.TimedOut).then(4*second, right), removed: true}, verdict: check.Pass},
		"on the deadline":      {change: change{plane: stale.then(5*second, one(fresh[0])), after: fresh[:1]}, verdict: check.Pass},
		"just too late":        {change{plane: stale.then(5100*time.Millisecond, right)}, check.Fail, check.StaleBackend, "from 0.0s to 5.1s and then right"},
		"never":                {change{plane: stale}, check.Fail, check.StaleBackend, "still answered by old-"},
		"one relapse":          {change{plane: right.except(15*second, interval, stale)}, check.Fail, check.StaleBackend, "1 of 374 probes"},
		"one lost probe":       {change{plane: right.except(9*second, interval, always(history.TimedOut))}, check.Fail, check.Unanswered, "timed out"},
		"one stale among nine": {change{plane: spread(4, append(pods("new", 8), old[0])), after: pods("new", 8)}, check.Fail, check.StaleBackend, "old-0"},
		"new backend unused":   {change{plane: one(fresh[0])}, check.Fail, check.MissingBackend, "not reaching new-1"},
		"new backend late":     {change{plane: one(fresh[0]).then(8*second, right)}, check.Fail, check.MissingBackend, "from 0.0s to 8."},
		"backend dropped":      {change{plane: right.except(9*second, 4*second, one(fresh[0]))}, check.Fail, check.MissingBackend, "new-1"},
		"no rule at all":       {change{plane: always(history.LeftCluster)}, check.Fail, check.LeftCluster, "leaving the cluster"},
		"garbled":              {change{plane: always(history.Garbled)}, check.Fail, check.GarbledReply, "garbled"},
		"stranger, in the grace": {
			change{plane: right.except(second, interval, one(pods("x", 1)[0]))}, check.Fail, check.Stranger, "never backed web",
		},
		"masqueraded": {
			change{plane: right.altered(func(s *history.Sample) { s.SeenFrom = netip.MustParseAddr("10.244.1.0") })},
			check.Fail, check.WrongSource, "from 10.244.1.0",
		},
		"reply from the pod's address": {
			change{plane: right.altered(func(s *history.Sample) { s.ReplyFrom = netip.AddrPortFrom(fresh[0].Address, 6000) })},
			check.Fail, check.WrongReplyAddress, "not asked",
		},
		"old target port": {
			change{plane: right.altered(func(s *history.Sample) { s.Backend.Port = 6001 })}, check.Fail, check.WrongPort, "port 6001",
		},

		"refused without backends": {change: change{plane: always(history.Refused), after: model.Pods{}}, verdict: check.Pass},
		"the seal is no refusal":   {change{plane: always(history.LeftCluster), after: model.Pods{}}, check.Fail, check.LeftCluster, "leaving"},
		"nor is silence":           {change{plane: always(history.TimedOut), after: model.Pods{}}, check.Fail, check.NotRefused, "not refused"},

		"affinity kept":    {change: change{plane: right.then(second, one(fresh[1])), sticky: true}, verdict: check.Pass},
		"affinity ignored": {change{plane: right, sticky: true}, check.Fail, check.AffinityBroken, "moving between"},
		"affinity moves":   {change{plane: one(fresh[0]).then(9*second, one(fresh[1])), sticky: true}, check.Fail, check.AffinityBroken, "new-0"},

		"three lucky probes":   {change: change{plane: right, length: 3 * interval}, verdict: check.Inconclusive},
		"not held over a sync": {change: change{plane: right, length: 4 * second}, verdict: check.Inconclusive, reason: "last state must hold"},
		"client died":          {change: change{plane: right.then(8*second, silent)}, verdict: check.Inconclusive, reason: "stopped reporting"},
		"client never probed":  {change: change{plane: silent}, verdict: check.Inconclusive, reason: "no right probe"},
		"client blind a while": {change: change{plane: right.except(8*second, 3*second, silent)}, verdict: check.Inconclusive, reason: "no probe for"},
		"blind over the deadline": {
			change: change{plane: stale.then(4*second, silent).then(6*second, right)}, verdict: check.Inconclusive, reason: "no probe until",
		},
		"client could not send": {
			change: change{plane: right.except(9*second, interval, always(history.NotSent))}, verdict: check.Inconclusive, reason: "own trouble",
		},
		"a stall explains a short miss": {
			change:  change{plane: stale.except(second, second, silent).then(5500*time.Millisecond, right), stalled: true},
			verdict: check.Inconclusive, reason: "own trouble",
		},
		"a stall explains a time-out": {
			change: change{
				plane: right.except(9*second, interval, always(history.TimedOut)).except(9*second+interval, second, silent), stalled: true,
			},
			verdict: check.Inconclusive, reason: "own trouble",
		},
		"slow answers explain a time-out": {
			change: change{plane: right.except(9*second, second, right.altered(func(s *history.Sample) { s.Took = timeout * 3 / 4 })).
				except(9*second, interval, always(history.TimedOut))},
			verdict: check.Inconclusive, reason: "overloaded",
		},
		"a stall does not explain a long miss": {
			change{plane: stale.except(second, second, silent).then(8*second, right), stalled: true}, check.Fail, check.StaleBackend, "to 8.0s and then right",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, c := NewWithT(t), test.change
			c.before, c.length = old, cmp.Or(c.length, 20*second)
			if c.after == nil {
				c.after = fresh
			}
			result := check.History(c.history())
			g.Expect(result.Verdict).To(Equal(test.verdict), result.Reason)
			g.Expect(result.Reason).To(ContainSubstring(test.reason))
			if test.violation != "" {
				g.Expect(violations(result)).To(ConsistOf(test.violation))
			}
		})
	}
}

func TestAHistoryPassesOnlyIfItIsWhole(t *testing.T) {
	for name, test := range map[string]struct {
		damage  func(*history.History)
		verdict check.Verdict
		reason  string
	}{
		"no baseline":     {func(h *history.History) { h.Claims = h.Claims[1:] }, check.Inconclusive, "no baseline"},
		"only a baseline": {func(h *history.History) { h.Claims, h.Ended, h.FinalHold = h.Claims[:1], at(0), 0 }, check.Inconclusive, "nothing beyond"},
		"broken baseline": {func(h *history.History) { h.Streams[0].Samples[400].Outcome = history.Refused }, check.Inconclusive, "no baseline"},
		"no streams":      {func(h *history.History) { h.Claims[1].Streams, h.Ended = nil, at(0) }, check.Inconclusive, "no traffic"},
		"unknown claim":   {func(h *history.History) { h.Claims[1].Kind = "newer" }, check.Inconclusive, "unknown kind"},
		"still running":   {func(h *history.History) { h.Ending.Kind = history.Running }, check.Inconclusive, "did not reach its end"},
		"not healed":      {func(h *history.History) { h.CleanUpError = "still frozen" }, check.Inconclusive, "still frozen"},
		"stopped":         {func(h *history.History) { h.Ending = history.Ending{Kind: history.Stopped, Reason: "no heal"} }, check.Inconclusive, "no heal"},
		"asserted":        {func(h *history.History) { h.Ending = history.Ending{Kind: history.Failed, Reason: "expected"} }, check.Fail, "expected"},
		"skipped": {func(h *history.History) {
			*h = history.History{Ending: history.Ending{Kind: history.Skipped, Reason: "no IPVS"}}
		}, check.Skipped, "no IPVS"},
		"stopped between an action and its claim": {
			func(h *history.History) {
				h.Claims, h.Ending = h.Claims[:1], history.Ending{Kind: history.Stopped, Reason: "set-up"}
			},
			check.Inconclusive, "set-up",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, h := NewWithT(t), healthy().history()
			test.damage(h)
			result := check.History(h)
			g.Expect(result.Verdict).To(Equal(test.verdict), result.Reason)
			g.Expect(result.Reason).To(ContainSubstring(test.reason))
		})
	}
}

func TestAReplacementMayAnswerOnlyOnceItIsReady(t *testing.T) {
	replacement := pods("later", 1)[0]
	for readyAt, verdict := range map[time.Duration]check.Verdict{9 * second: check.Pass, 12 * second: check.Fail} {
		c := healthy()
		c.plane = c.plane.then(10*second, spread(5, append(slices.Clone(fresh), replacement)))
		h := c.history()
		h.Events = append(h.Events, history.Event{At: at(readyAt), Kind: history.Change, Pod: &replacement})
		NewWithT(t).Expect(check.History(h).Verdict).To(Equal(verdict), "ready at %s", readyAt)
	}
}

func TestAWedgeMustHoldToItsEnd(t *testing.T) {
	for name, test := range map[string]struct {
		plane   dataPlane
		verdict check.Verdict
	}{
		"stale throughout": {always(history.TimedOut), check.Pass},
		"never stale":      {spread(3, fresh), check.Inconclusive},
		"thawed by itself": {spread(2, old).then(8*second, spread(3, fresh)), check.Inconclusive},
		"not watched":      {spread(2, old).then(5*second, silent), check.Inconclusive},
	} {
		c := healthy()
		c.plane = test.plane
		h := c.history()
		h.Claims[1].Kind = history.StaysStale
		NewWithT(t).Expect(check.History(h).Verdict).To(Equal(test.verdict), name)
	}
}

func TestClientsWithAffinityMustDiffer(t *testing.T) {
	backends := pods("new", 4)
	for name, test := range map[string]struct {
		kept    []int
		verdict check.Verdict
	}{
		"twelve differ":      {[]int{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, check.Pass},
		"twelve share one":   {make([]int, 12), check.Fail},
		"six might, by luck": {make([]int, 6), check.Inconclusive},
	} {
		h := change{before: backends, after: backends, plane: silent, length: second, sticky: true}.history()
		claim := h.Claims[1]
		claim.Kind, claim.Streams = history.Differs, nil
		for _, kept := range test.kept {
			claim.Streams = append(claim.Streams, len(h.Streams))
			h.Streams = append(h.Streams, stream(spread(0, backends[kept:kept+1]), 0, second, false))
		}
		NewWithT(t).Expect(check.Claim(h, claim).Verdict).To(Equal(test.verdict), name)
	}
}

func TestAHeldFlowNeedsNoShareButMayNotMove(t *testing.T) {
	for verdict, plane := range map[check.Verdict]dataPlane{
		check.Pass: spread(0, fresh[:1]),
		check.Fail: spread(0, fresh[:1]).then(9*second, spread(0, fresh[1:])),
	} {
		h := change{before: old[:1], after: fresh, plane: plane, length: 20 * second}.history()
		h.Streams[0].Held = true
		result := check.History(h)
		NewWithT(t).Expect(result.Verdict).To(Equal(verdict), result.Reason)
		NewWithT(t).Expect(violations(result)).To(Or(BeEmpty(), ConsistOf(check.FlowMoved)))
	}
}

func TestStages(t *testing.T) {
	for name, test := range map[string]struct {
		kind      history.ClaimKind
		reached   time.Time
		watched   time.Duration
		verdict   check.Verdict
		violation check.Violation
	}{
		"in time":           {history.HappensWithin, at(5 * second), 6 * second, check.Pass, ""},
		"late":              {history.HappensWithin, at(5*second + 1), 6 * second, check.Fail, check.TooLate},
		"never":             {history.HappensWithin, time.Time{}, 6 * second, check.Fail, check.TooLate},
		"not waited for":    {history.HappensWithin, time.Time{}, 4 * second, check.Inconclusive, ""},
		"after its wait":    {history.HappensAfter, at(5 * second), 6 * second, check.Pass, ""},
		"before its wait":   {history.HappensAfter, at(4 * second), 6 * second, check.Fail, check.TooEarly},
		"never, rightly":    {history.NeverHappens, time.Time{}, time.Minute, check.Pass, ""},
		"once, wrongly":     {history.NeverHappens, at(30 * second), time.Minute, check.Fail, check.TooEarly},
		"never is no proof": {history.HappensAfter, time.Time{}, time.Minute, check.Inconclusive, ""},
	} {
		claim := history.Claim{Kind: test.kind, Cause: moment(0), Deadline: deadline, Reached: test.reached, Made: at(test.watched)}
		detail := check.Claim(&history.History{}, claim).Details[0]
		NewWithT(t).Expect(detail).To(And(HaveField("Verdict", test.verdict), HaveField("Violation", test.violation)), name)
	}
}

func TestLookUps(t *testing.T) {
	pod := pods("db", 1)[0]
	pod.Hostname, pod.Subdomain = pod.Name, "web"
	resolved := func(records ...string) dataPlane {
		return spread(0, model.Pods{pod}).altered(func(s *history.Sample) { s.Records = records })
	}
	for name, test := range map[string]struct {
		plane     dataPlane
		violation check.Violation
	}{
		"its own address": {resolved(pod.Address.String()), ""},
		"the old address": {resolved("10.244.9.9"), check.WrongRecords},
		"one too many":    {resolved(pod.Address.String(), "10.244.9.9"), check.WrongRecords},
		"no such name":    {always(history.NoSuchName), check.WrongRecords},
		"no answer":       {always(history.TimedOut), check.Unanswered},
	} {
		h := change{before: old, after: model.Pods{pod}, plane: test.plane, length: 20 * second}.history()
		h.Streams[0].Target = model.Target{
			Route: model.ByName, Service: "web", Protocol: model.HTTP, Port: 6000, Lookup: model.Lookup{Name: model.UsualDomain.PodName("", "web", pod.Name)},
		}
		h.Claims[1].State.Services[0].Headless = true
		detail := check.Claim(h, h.Claims[1]).Details[0]
		NewWithT(t).Expect(detail).To(HaveField("Violation", test.violation), name)
		NewWithT(t).Expect(detail.Verdict).NotTo(Equal(check.Inconclusive), name)
	}
}

func TestAFailureExplainsItself(t *testing.T) {
	h := change{before: old[:1], after: fresh[:1], plane: spread(0, old[:1]), length: 8*second + interval}.history()
	other := stream(spread(0, old[:1]).then(200*time.Millisecond, spread(0, fresh[:1])), 0, 8*second, false)
	other.Client.Node = "worker2"
	h.Streams, h.Claims[1].Streams = append(h.Streams, other), []int{0, 1}
	h.Events = append(h.Events, history.Event{
		At: at(100 * time.Millisecond), Kind: history.Change, Slice: &history.Slice{Name: "web-1", Service: "web", Ready: []string{fresh[0].UID}},
	})
	NewWithT(t).Expect(check.History(h).Reason).To(Equal(`traffic follows: expected within 5s (2 × minSyncPeriod 1s + 3s) after the change
  pod on worker → 10.96.4.7:6000/UDP    still answered by old-0 (worker2) after 8.0s, 75 of 75 probes
  pod on worker2 → 10.96.4.7:6000/UDP   converged in 0.2s
  only traffic through worker failed
  the EndpointSlices of web were right at +0.1s`))
}

func TestAFailureSaysWhenTheSlicesWentWrongAgain(t *testing.T) {
	h := change{before: old[:1], after: fresh[:1], plane: spread(0, old[:1]), length: 8 * second}.history()
	h.Events = append(h.Events,
		history.Event{At: at(second), Kind: history.Change, Slice: &history.Slice{Name: "web-1", Service: "web", Ready: []string{fresh[0].UID}}},
		history.Event{At: at(3 * second), Kind: history.Change, Slice: &history.Slice{Name: "web-1", Service: "web"}},
	)
	for made, note := range map[time.Duration]string{2 * second: "right at +1.0s", 4 * second: "right at +1.0s, and wrong again at +3.0s"} {
		h.Claims[1].Made = at(made)
		NewWithT(t).Expect(check.Claim(h, h.Claims[1]).Notes).To(ConsistOf(HaveSuffix(note)))
	}
}
