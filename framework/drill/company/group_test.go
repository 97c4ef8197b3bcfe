package company_test

import (
	"context"
	"net"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/drill/company"
)

// arrive has a member meet the others in the background, and returns where its meeting will be.
func arrive(t *testing.T, member company.Member, arrival company.Arrival) <-chan company.Meeting {
	t.Helper()
	met := make(chan company.Meeting, 1)
	go func() {
		if meeting, err := member.Meet(t.Context(), arrival); err == nil {
			met <- meeting
		}
	}()
	synctest.Wait()
	return met
}

func TestAMeetingWaitsForEachDrillThatHasNotEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		group := company.NewGroup("first", "second", "crashed")
		ready := company.Arrival{Stage: company.ReadyToInject}
		first := arrive(t, group.Member("first"), ready)
		second := arrive(t, group.Member("second"), ready)
		g.Expect(first).NotTo(Receive())
		g.Expect(second).NotTo(Receive())

		group.Leave("crashed")
		synctest.Wait()
		g.Expect(first).To(Receive(Equal(company.Meeting{Leads: true})))
		g.Expect(second).To(Receive(Equal(company.Meeting{Leads: false})))
	})
}

func TestADrillThatIsFurtherOnIsNotWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		group := company.NewGroup("done", "busy")
		done := arrive(t, group.Member("done"), company.Arrival{Stage: company.ReadyToHeal})
		g.Expect(arrive(t, group.Member("busy"), company.Arrival{Stage: company.Watched})).To(Receive())
		g.Expect(done).NotTo(Receive())
	})
}

func TestLateWordsOfADrillThatHasEndedHoldNobodyUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		group := company.NewGroup("crashed", "alive")
		group.Leave("crashed")
		arrive(t, group.Member("crashed"), company.Arrival{Stage: company.ReadyToInject})
		NewWithT(t).Expect(arrive(t, group.Member("alive"), company.Arrival{Stage: company.Watched})).To(Receive())
	})
}

func TestAnotherProcessMeetsAsAMemberUntilItsRunIsGone(t *testing.T) {
	g := NewWithT(t)
	group := company.NewGroup("far", "absent")
	ours, theirs := net.Pipe()
	go company.Serve(group.Member("far"), ours)
	far := company.Dial(theirs)

	outcome := &company.Outcome{Fault: "killing a node", At: time.Unix(1, 2).UTC(), Error: "it lives"}
	impatient, stop := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer stop()
	g.Expect(far.Meet(impatient, company.Arrival{Stage: company.ReadyToInject})).Error().To(MatchError(context.DeadlineExceeded))
	group.Leave("absent")
	g.Expect(far.Meet(t.Context(), company.Arrival{Stage: company.Injected, Outcome: outcome})).To(HaveField("Outcome", outcome))

	g.Expect(ours.Close()).To(Succeed())
	g.Expect(far.Meet(t.Context(), company.Arrival{Stage: company.Healed})).Error().To(HaveOccurred())
}
