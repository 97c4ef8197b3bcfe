package check_test

import (
	"net/netip"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// transitCase is a change to a Service of three backends, or to none of them.
type transitCase struct {
	change    change
	alter     func(*history.History)
	verdict   check.Verdict
	violation check.Violation
}

func runTransitCases(t *testing.T, cases map[string]transitCase) {
	t.Helper()
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			test.change.length = 20 * second
			h := overTCP(test.change.history())
			if test.alter != nil {
				test.alter(h)
			}
			result := check.History(h)
			g.Expect(result.Verdict).To(Equal(test.verdict), result.Reason)
			if test.violation != "" {
				g.Expect(violations(result)).To(ConsistOf(test.violation))
			}
		})
	}
}

var (
	three    = pods("web", 3)
	refusing = always(history.Refused)
)

// gap is a change that alters no answer, and refuses all traffic for a while.
func gap(from, length time.Duration) change {
	return change{before: three, after: three, plane: spread(1, three).except(from, length, refusing)}
}

func TestLossBeforeTheDeadline(t *testing.T) {
	grown := pods("web", 4)
	// The pod that goes takes its share with it, until the proxy hears of that.
	shareLost := func(offset time.Duration) history.Sample {
		if offset/interval%3 == 0 {
			return refusing(offset)
		}
		return answer(three[offset/interval%3-1])
	}
	runTransitCases(t, map[string]transitCase{
		"in a step that changes no answer": {change: gap(second, 3*second), verdict: check.Fail, violation: check.Interrupted},
		"of one probe":                     {change: gap(second, interval), verdict: check.Fail, violation: check.Interrupted},
		"as a backend is added": {
			change: change{before: three, after: grown, plane: refusing.then(second, spread(1, grown))}, verdict: check.Fail, violation: check.Interrupted,
		},
		"before the cause takes effect": {
			change: gap(0, second), verdict: check.Fail, violation: check.Interrupted,
			alter: func(h *history.History) { h.Claims[1].Cause.At = at(2 * second) },
		},
		"of a probe that is under way as the cause begins": {
			change: gap(0, 0), verdict: check.Fail, violation: check.Interrupted,
			alter: func(h *history.History) {
				last := &h.Streams[0].Samples[lead/interval-1]
				*last = history.Sample{Start: last.Start, Outcome: history.TimedOut, Took: timeout}
			},
		},
		"as a backend leaves, and serves on": {
			change:  change{before: three, after: three[:2], plane: dataPlane(shareLost).then(second, spread(1, three[:2]))},
			verdict: check.Fail, violation: check.Interrupted,
		},
		"of the share of a backend that is removed at once": {
			change:  change{before: three, after: three[:2], removed: true, plane: dataPlane(shareLost).then(4*second, spread(1, three[:2]))},
			verdict: check.Pass,
		},
		"of everything, as one backend of three is removed": {
			change:  change{before: three, after: three[:2], removed: true, plane: refusing.then(4*second, spread(1, three[:2]))},
			verdict: check.Fail, violation: check.Interrupted,
		},
		"that a saturated machine may explain": {
			change: change{before: three, after: three, plane: spread(1, three).except(second, interval, always(history.TimedOut))},
			alter:  func(h *history.History) { saturated(h, 0, 3*second) }, verdict: check.Inconclusive,
		},
		"that it does not explain": {
			change: gap(second, interval), alter: func(h *history.History) { saturated(h, 0, 3*second) }, verdict: check.Fail,
		},
		"after a fault that left nothing to expect": {
			change: gap(0, second), verdict: check.Pass,
			alter: func(h *history.History) { h.Claims[0].Until = at(-second) },
		},
	})
}

func TestANodeThatLacksAnExternalAddressMayPassItOnToAnother(t *testing.T) {
	external := netip.MustParseAddr("172.18.0.174")
	otherNode := netip.MustParseAddr("10.244.0.1")
	detoured := spread(1, three).altered(func(s *history.Sample) { s.SeenFrom = otherNode })
	disguised := spread(1, three).altered(func(s *history.Sample) { s.SeenFrom = netip.MustParseAddr("192.0.2.1") })
	exposedIn := func(claims ...int) func(*history.History) {
		return func(h *history.History) {
			h.Streams[0].Target.Route = model.ByExternalIP
			h.Streams[0].Target.Address = external
			for _, i := range claims {
				h.Claims[i].State.Nodes = []model.Node{{Name: "worker"}, {Name: "worker2", Addresses: []netip.Addr{otherNode}}}
				h.Claims[i].State.Services[0].ExternalIPs = []netip.Addr{external}
			}
		}
	}
	runTransitCases(t, map[string]transitCase{
		"as the address goes": {
			change: change{before: three, after: three, plane: detoured.then(second, refusing)}, alter: exposedIn(0), verdict: check.Pass,
		},
		"but not after the deadline": {
			change: change{before: three, after: three, plane: detoured.then(7*second, refusing)}, alter: exposedIn(0), verdict: check.Fail,
		},
		"nor from an address that is no node's": {
			change: change{before: three, after: three, plane: disguised.then(second, refusing)}, alter: exposedIn(0),
			verdict: check.Fail, violation: check.WrongSource,
		},
		"nor where the address stays": {
			change: change{before: three, after: three, plane: detoured.then(second, spread(1, three))}, alter: exposedIn(0, 1),
			verdict: check.Fail, violation: check.WrongSource,
		},
	})
}

func TestAFaultExplainsOnlyTheLossThatItReaches(t *testing.T) {
	fault := func(extent *history.Extent) func(*history.History) {
		return func(h *history.History) {
			h.Events = append(h.Events, history.Event{At: at(0), Kind: history.Fault, Extent: extent})
		}
	}
	on := func(node string, part history.Part) func(*history.History) {
		return fault(&history.Extent{Node: node, Breaks: part})
	}
	outage := gap(0, 3*second)
	runTransitCases(t, map[string]transitCase{
		"a restart of the client's proxy": {outage, on("worker", history.ProxyProcess), check.Fail, check.Interrupted},
		"a restart of its kubelet":        {outage, on("worker", history.NoPart), check.Fail, check.Interrupted},
		"the loss of its rules":           {outage, on("worker", history.ProxyRules), check.Pass, ""},
		"the loss of another's rules":     {outage, on("worker2", history.ProxyRules), check.Fail, check.Interrupted},
		"the loss of the backends' node":  {outage, on("worker2", history.WholeNode), check.Pass, ""},
		"the loss of a bystander":         {outage, on("worker3", history.WholeNode), check.Fail, check.Interrupted},
		"one that declares no extent":     {outage, fault(nil), check.Pass, ""},
	})
}

func TestStatesOnTheWayAreRightToo(t *testing.T) {
	flap := func(h *history.History) {
		for i, ready := range []bool{false, true} {
			for _, pod := range three {
				pod.Ready = ready
				h.Events = append(h.Events, history.Event{At: at(time.Duration(i+1) * second), Kind: history.Change, Pod: &pod})
			}
		}
	}
	service := func(edit func(*model.Service), deleted bool) func(*history.History) {
		return func(h *history.History) {
			form := web
			form.Ports = slices.Clone(web.Ports)
			edit(&form)
			h.Events = append(h.Events, history.Event{At: at(0), Kind: history.Change, Service: &form, Deleted: deleted})
		}
	}
	outage := gap(second, second)
	runTransitCases(t, map[string]transitCase{
		"backends that the cause makes unready for a moment": {
			outage, func(h *history.History) { flap(h); h.Claims[1].Transient = three }, check.Pass, "",
		},
		"backends that the cluster does": {outage, flap, check.Fail, check.Interrupted},
		"a Service that is made again":   {outage, service(func(*model.Service) {}, true), check.Pass, ""},
		"a port that is renamed":         {outage, service(func(s *model.Service) { s.Ports[1].Name = "other" }, false), check.Pass, ""},
		"another port that is renamed":   {outage, service(func(s *model.Service) { s.Ports[0].Name = "other" }, false), check.Fail, check.Interrupted},
	})
}

func TestOnlyASwitchOverMayBeWrongForBothStates(t *testing.T) {
	unrouted := always(history.LeftCluster)
	filled := func(length time.Duration) change {
		return change{before: three, after: three, plane: refusing.then(second, unrouted).then(second+length, spread(1, three))}
	}
	fromEmpty := func(h *history.History) {
		h.Claims[0].State.Pods = nil
		for i := range lead / interval {
			h.Streams[0].Samples[i] = history.Sample{Start: h.Streams[0].Samples[i].Start, Outcome: history.Refused}
		}
	}
	held := func(h *history.History) { h.Streams[0].Held = true }
	moving := func(length time.Duration) change {
		plane := spread(0, three[:1]).then(second, always(history.TimedOut)).then(second+length, spread(0, three[1:2]))
		return change{before: three[:1], after: three[1:2], plane: plane}
	}
	runTransitCases(t, map[string]transitCase{
		"as a refusal gives way to a route": {filled(interval), fromEmpty, check.Pass, ""},
		"for seconds in between":            {filled(3 * second), fromEmpty, check.Fail, check.Interrupted},
		"as a flow is moved":                {moving(interval), held, check.Pass, ""},
		"for seconds as a flow is moved":    {moving(3 * second), held, check.Fail, check.Interrupted},
	})
}

func TestAFlowMayLoseTheDrainingBackendThatItStayedWith(t *testing.T) {
	draining := pods("web", 2)
	draining[0].Terminating = true
	plane := always(history.TimedOut).then(2*second, spread(0, draining[1:]))
	established := func(h *history.History) {
		h.Streams[0].Held = true
		h.Claims[0].State.Pods = draining
		h.Claims[0].Established = true
		h.Claims[1].Established = true
	}
	runTransitCases(t, map[string]transitCase{
		"as that is removed": {change{before: draining[:1], after: draining[1:], plane: plane, removed: true}, established, check.Pass, ""},
		"and not otherwise":  {change{before: draining[:1], after: draining, plane: plane}, established, check.Fail, check.Interrupted},
	})
}

func TestAnAnswerBeforeTheDeadlineMustBeRightForSomeState(t *testing.T) {
	unready := pods("web", 4)[3]
	unready.Ready = false
	withUnready := append(slices.Clone(three), unready)
	masqueraded := spread(1, three).altered(func(s *history.Sample) { s.SeenFrom = netip.MustParseAddr("10.244.1.0") })
	runTransitCases(t, map[string]transitCase{
		"by a pod that is never ready": {
			change:  change{before: three, after: withUnready, plane: spread(1, three).except(second, interval, spread(0, model.Pods{unready}))},
			verdict: check.Fail, violation: check.StaleBackend,
			alter: func(h *history.History) { h.Claims[0].State.Pods = withUnready },
		},
		"from a wrong source": {
			change: change{before: three, after: three, plane: spread(1, three).except(second, interval, masqueraded)}, verdict: check.Fail, violation: check.WrongSource,
		},
		"by an old backend, from a wrong source": {
			change:  change{before: three, after: pods("new", 2), plane: masqueraded.then(second, spread(1, pods("new", 2)))},
			verdict: check.Fail, violation: check.WrongSource,
		},
		"to a flow that had no reason to move": {
			change:  change{before: three[:1], after: three, plane: spread(0, three[:1]).then(second, spread(0, three[1:2]))},
			verdict: check.Fail, violation: check.FlowMoved,
			alter: func(h *history.History) {
				h.Streams[0].Held = true
				h.Claims[0].State.Pods = three
			},
		},
	})
}

func TestAClientThatRecoveredIsNotSaidToBeStillWrong(t *testing.T) {
	c := gap(1680*time.Millisecond, 760*time.Millisecond)
	c.length = 20 * second
	h := c.history()
	h.Claims[1].Deadline = history.Deadline{}
	NewWithT(t).Expect(check.History(h).Reason).To(And(
		ContainSubstring("unanswered (refused) from 1.7s to 2.4s and then right"), Not(ContainSubstring("still"))))
}
