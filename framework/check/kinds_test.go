package check_test

import (
	"net/netip"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

func TestOnlyAProvokedStrangerIsExcusedAndOnlyUntilTheNextDeadline(t *testing.T) {
	stranger, right := spread(0, pods("x", 1)), spread(3, fresh)
	for name, test := range map[string]struct {
		plane   dataPlane
		verdict check.Verdict
	}{
		"caught, and over in time": {stranger.then(12*second, right), check.Pass},
		"going on after the heal":  {stranger.then(16*second, right), check.Fail},
		"stale, but no stranger":   {spread(2, old).then(12*second, right), check.Inconclusive},
	} {
		h := change{before: old, after: fresh, plane: test.plane, length: 25 * second}.history()
		healed := h.Claims[1]
		h.Claims[1].Kind, healed.Cause = history.Misroutes, moment(10*second)
		h.Claims = append(h.Claims, healed)
		NewWithT(t).Expect(check.History(h).Verdict).To(Equal(test.verdict), name)

		bystander := h.Streams[0]
		bystander.Samples = stream(stranger, second, 2*second, false).Samples
		h.Streams = append(h.Streams, bystander)
		NewWithT(t).Expect(violations(check.History(h))).To(ContainElement(check.Stranger), name)
	}
}

func TestServingOutlastsLaterClaims(t *testing.T) {
	rolling := spread(2, old).then(8*second, spread(3, fresh))
	for name, test := range map[string]struct {
		plane   dataPlane
		verdict check.Verdict
	}{
		"old pods give way to new":           {rolling, check.Pass},
		"a loss within the later's deadline": {rolling.except(7*second, interval, always(history.Reset)), check.Fail},
	} {
		h := change{before: old, after: fresh, plane: test.plane, length: 20 * second}.history()
		serves := h.Claims[1]
		serves.Kind, serves.Deadline, serves.State.Pods = history.Serves, history.Deadline{}, append(pods("old", 2), fresh...)
		h.Claims[1].Cause = moment(6 * second)
		h.Claims = append(h.Claims, serves)
		NewWithT(t).Expect(check.History(h).Verdict).To(Equal(test.verdict), name)
	}
}

func TestAffinityMustLapse(t *testing.T) {
	three := pods("new", 3)
	for name, test := range map[string]struct {
		clients int
		idle    time.Duration
		moves   bool
		verdict check.Verdict
	}{
		"it lapses":            {28, 4 * second, true, check.Pass},
		"it never does":        {28, 4 * second, false, check.Fail},
		"too few to tell":      {10, 4 * second, false, check.Inconclusive},
		"not idle long enough": {28, 2 * second, false, check.Inconclusive},
	} {
		service := web
		service.ClientAffinity, service.AffinityTimeout = true, 2*second
		h := &history.History{Ended: at(10 * second)}
		claim := history.Claim{Kind: history.Lapses, Cause: moment(0), State: model.State{Services: []model.Service{service}, Pods: three}}
		for i := range test.clients {
			before, after := answer(three[i%3]), answer(three[i%3])
			if test.moves {
				after = answer(three[i%2])
			}
			before.Start, after.Start = at(second), at(second+test.idle)
			h.Streams = append(h.Streams, history.Stream{Client: client, Target: clusterIP, Samples: []history.Sample{before, after}})
			claim.Streams = append(claim.Streams, i)
		}
		NewWithT(t).Expect(check.Claim(h, claim).Verdict).To(Equal(test.verdict), name)
	}
}

func TestAClientsStreamsMustAgree(t *testing.T) {
	g := NewWithT(t)
	keeping := func(pod model.Pod) history.Stream { return stream(spread(0, model.Pods{pod}), 0, second, false) }
	h := &history.History{Ended: at(second), Streams: []history.Stream{keeping(fresh[0]), keeping(fresh[0]), keeping(fresh[1]), keeping(fresh[1])}}
	h.Streams[3].Client.Address = netip.MustParseAddr("10.244.1.3")
	verdict := func(streams ...int) check.Verdict {
		return check.Claim(h, history.Claim{Kind: history.Agrees, Cause: moment(0), Streams: streams}).Verdict
	}
	g.Expect(verdict(0, 1, 3)).To(Equal(check.Pass))
	g.Expect(verdict(0, 2)).To(Equal(check.Fail))
}

func TestAHealthCheckMustGiveItsVeryStatus(t *testing.T) {
	unavailable := always(history.ErrorStatus).altered(func(s *history.Sample) { s.Status = 503 })
	for name, test := range map[string]struct {
		plane   dataPlane
		failing string
		want    []check.Violation
	}{
		"healthy":                {always(history.Healthy), "", nil},
		"failing, and saying so": {unavailable, "worker", nil},
		"always 200":             {always(history.Healthy), "worker", []check.Violation{check.WrongStatus}},
		"silence is no 503":      {always(history.TimedOut), "worker", []check.Violation{check.Unanswered}},
	} {
		h := change{before: old, after: fresh, plane: test.plane, length: 20 * second}.history()
		h.Streams[0].Target = model.Target{Route: model.ByHealthCheck, Node: "worker"}
		h.Claims = h.Claims[1:]
		h.Claims[0].State.FailingProxy = test.failing
		NewWithT(t).Expect(violations(check.History(h))).To(Equal(test.want), name)
	}
}

func TestTheAPIMayWantCredentialsButMustNotBeFailing(t *testing.T) {
	for status, want := range map[int][]check.Violation{401: nil, 403: nil, 404: {check.WrongStatus}, 500: {check.WrongStatus}} {
		plane := always(history.ErrorStatus).altered(func(s *history.Sample) { s.Status = status })
		h := change{before: old, after: fresh, plane: plane, length: 20 * second}.history()
		h.Streams[0].Target = model.Target{Route: model.ByHealthCheck}
		h.Claims = h.Claims[1:]
		NewWithT(t).Expect(violations(check.History(h))).To(Equal(want), "status %d", status)
	}
}

func TestAFactMustBeAsWanted(t *testing.T) {
	g := NewWithT(t)
	g.Expect(check.Claim(&history.History{}, history.Claim{Kind: history.Is, Wanted: "a", Seen: "a"}).Verdict).To(Equal(check.Pass))
	g.Expect(check.Claim(&history.History{}, history.Claim{Kind: history.Is, Wanted: "a", Seen: "b"}).String()).To(ContainSubstring(`was "b", not "a"`))
}

func TestTheFirstMissComesAfterTheDeadline(t *testing.T) {
	g := NewWithT(t)
	h := change{before: old, after: fresh, plane: spread(2, old), length: 20 * second}.history()
	first, missed := check.FirstMiss(h, h.Claims[1])
	g.Expect(missed).To(BeTrue())
	g.Expect(first).To(BeTemporally("~", at(deadline.Limit+interval), interval/2))

	h = healthy().history()
	_, missed = check.FirstMiss(h, h.Claims[1])
	g.Expect(missed).To(BeFalse())
}
