package check_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

func TestAClaimCanBeGivenAnEnd(t *testing.T) {
	g, backends := NewWithT(t), pods("web", 2)
	h := change{before: backends, after: backends, plane: spread(1, backends).then(10*second, always(history.TimedOut)), length: 20 * second}.history()
	g.Expect(check.History(h).Verdict).To(Equal(check.Fail))
	h.Claims[1].Until = at(10 * second)
	g.Expect(check.History(h).Verdict).To(Equal(check.Pass))
}

func TestAProvisionalFindingNeedsFewerProbesButForgivesNothing(t *testing.T) {
	g, backends := NewWithT(t), pods("web", 2)
	verdicts := func(plane dataPlane, probes int) (provisional, full check.Verdict) {
		h := change{before: backends, after: backends[:1], plane: plane, length: time.Duration(probes) * interval}.history()
		h.Ending.Kind = history.Running
		return check.Provisional(h, h.Claims[1]).Verdict, check.Claim(h, h.Claims[1]).Verdict
	}
	provisional, full := verdicts(spread(1, backends[:1]), 3)
	g.Expect([]check.Verdict{provisional, full}).To(HaveExactElements(check.Pass, check.Inconclusive))
	provisional, full = verdicts(spread(1, backends), 200)
	g.Expect([]check.Verdict{provisional, full}).To(HaveEach(check.Fail))
}

func TestOnlyAnEstablishedFlowMayStayWithADrainingBackend(t *testing.T) {
	g, backends := NewWithT(t), pods("web", 2)
	after := pods("web", 2)
	after[0].Terminating = true
	h := change{before: backends[:1], after: after, plane: spread(1, backends[:1]), length: 20 * second}.history()
	h.Streams[0].Held = true
	g.Expect(check.History(h).Verdict).To(Equal(check.Fail))
	h.Claims[1].Established = true
	g.Expect(check.History(h).Verdict).To(Equal(check.Pass))
}

func TestAPodIsNoStrangerAtAnAddressThatItsOwnServiceHad(t *testing.T) {
	g, backends, other := NewWithT(t), pods("web", 1), pods("old", 1)
	h := change{before: backends, after: backends, plane: spread(1, other).then(second, spread(1, backends)), length: 20 * second}.history()
	predecessor := model.Service{Name: "old", Ports: web.Ports, Written: []model.Endpoint{{Pod: other[0]}}}
	h.Events = append(h.Events, history.Event{Kind: history.Change, Service: &predecessor})
	g.Expect(check.History(h).Verdict).To(Equal(check.Fail))
	predecessor.ClusterIP = web.ClusterIP
	g.Expect(check.History(h).Verdict).To(Equal(check.Pass))
}

func TestAConnectionMustStayWithItsBackendEvenIfThatIsUnready(t *testing.T) {
	backends := pods("web", 2)
	after := pods("web", 2)
	after[0].Ready = false
	verdict := func(later dataPlane) check.Verdict {
		h := change{before: backends[:1], after: after, plane: spread(1, backends[:1]).then(second, later), length: 20 * second}.history()
		h.Streams[0].Held = true
		h.Claims[1].Connected = true
		return check.History(h).Verdict
	}
	g := NewWithT(t)
	g.Expect(verdict(spread(1, backends[:1]))).To(Equal(check.Pass))
	g.Expect(verdict(always(history.Reset))).To(Equal(check.Fail))
	g.Expect(verdict(spread(1, backends[1:]))).To(Equal(check.Fail))
}

func TestWhereOnlySomeBackendsListenThoseMustAnswerAndTheRestRefuse(t *testing.T) {
	backends := pods("web", 2)
	after := pods("web", 2)
	after[1].Sockets = []model.Socket{{Transport: model.TCP, Port: 1}}
	verdict := func(plane dataPlane) check.Verdict {
		return check.History(overTCP(change{before: backends[:1], after: after, plane: spread(1, backends[:1]).then(second, plane), length: 30 * second}.history())).Verdict
	}
	mixedWith := func(outcome history.Outcome) dataPlane {
		return spread(1, backends).altered(func(s *history.Sample) {
			if s.Backend.UID == backends[1].UID {
				*s = history.Sample{Outcome: outcome}
			}
		})
	}
	g := NewWithT(t)
	g.Expect(verdict(mixedWith(history.Refused))).To(Equal(check.Pass))
	g.Expect(verdict(mixedWith(history.TimedOut))).To(Equal(check.Fail))
	g.Expect(verdict(always(history.Refused))).To(Equal(check.Fail))
}
