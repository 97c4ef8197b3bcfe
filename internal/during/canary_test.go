package during

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
)

const first = uint16(fixtures.FirstCanaryPort)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func at(seconds int) time.Time { return epoch.Add(time.Duration(seconds) * time.Second) }

// movedAt returns a canary that has moved once. Its deadlines are 10 s, and 65 s after the API has failed.
func movedAt(seconds int) *canary {
	p := profile.Profile{Timings: profile.Timings{MinSyncPeriod: time.Second}}
	c := &canary{deadlines: p.Deadlines(), moves: []move{{port: first, began: epoch, due: epoch}}}
	c.begin(at(seconds), nil)
	return c
}

func portsAt(c *canary, seconds int) []uint16 {
	return c.wanted(history.Sample{Start: at(seconds)}, first).Ports
}

func TestTheOldPortIsRightUntilTheDeadlineAfterTheSlicesShowTheNew(t *testing.T) {
	g, c := NewWithT(t), movedAt(10)
	g.Expect(portsAt(c, 9)).To(ConsistOf(first))
	g.Expect(portsAt(c, 100)).To(ConsistOf(first, first+1))
	g.Expect(c.begin(at(100), nil).port).To(Equal(first+1), "no move may begin before the last has shown")
	c.shown(at(100))
	g.Expect(portsAt(c, 110)).To(ConsistOf(first, first+1))
	g.Expect(portsAt(c, 111)).To(ConsistOf(first + 1))
}

func TestOnlyAClientOnItsWayMayGoUnanswered(t *testing.T) {
	g, c := NewWithT(t), movedAt(10)
	c.shown(at(10))
	g.Expect(c.wanted(history.Sample{Start: at(15)}, first).MayFail).To(BeTrue())
	g.Expect(c.wanted(history.Sample{Start: at(15)}, first+1).MayFail).To(BeFalse())
	g.Expect(c.wanted(history.Sample{Start: at(21)}, first).MayFail).To(BeFalse())
}

func TestAFailingAPIExcusesOnlyWhatWasNotYetOverdue(t *testing.T) {
	g, inTime, overdue := NewWithT(t), movedAt(10), movedAt(10)
	inTime.shown(at(10))
	inTime.allowForAPI(at(15))
	g.Expect(portsAt(inTime, 80)).To(ContainElement(first))
	g.Expect(portsAt(inTime, 81)).NotTo(ContainElement(first))

	overdue.shown(at(10))
	overdue.allowForAPI(at(25))
	g.Expect(portsAt(overdue, 26)).NotTo(ContainElement(first))
}

func TestItNeverComesBackToAStuckNodeAndForgetsOldMoves(t *testing.T) {
	g, c := NewWithT(t), movedAt(5)
	for seconds := 5; seconds < 3600; seconds += 5 {
		c.shown(at(seconds))
		g.Expect(c.begin(at(seconds+5), []uint16{first}).port).To(And(BeNumerically(">", first), BeNumerically("<", first+fixtures.CanaryPorts)))
	}
	g.Expect(len(c.moves)).To(BeNumerically("<", 130))
}
