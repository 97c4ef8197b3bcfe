package rejudge_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/rejudge"
	"github.com/netdrill/netdrill/internal/report/reporttest"
)

func savedAsFailed(t *testing.T) reporttest.Run {
	t.Helper()
	return reporttest.Copy(t).EditReport(only(reporttest.Wedge)).EditReport(func(run *report.Run) {
		run.Scenarios[0].Verdict = check.Fail
		run.Scenarios[0].Reason = "it was late"
	})
}

func TestASavedFailureThatItsHistoryDoesNotShowStands(t *testing.T) {
	g := NewWithT(t)
	for _, deadlines := range []rejudge.Deadlines{nil, {"programming": time.Minute}, {"dns": time.Minute}} {
		set := judged(t, deadlines, savedAsFailed(t))
		g.Expect(set.Gate().Verdict()).To(Equal(check.Fail))
		g.Expect(set.Gate().Summary().Remarks).To(ContainElement(ContainSubstring("its history alone gives pass: it was late")))
	}
}

func TestAFailureThatAnotherDeadlineLiftsIsNamed(t *testing.T) {
	g := NewWithT(t)
	run := savedAsFailed(t).EditHistory(reporttest.Wedge, func(h *history.History) {
		for i, claim := range h.Claims {
			if claim.Kind == history.Settles && claim.Deadline.Name == "programming" {
				h.Claims[i].Deadline.Limit = time.Millisecond
			}
		}
	})
	g.Expect(judged(t, nil, run)).To(And(HaveField("Gate().Verdict()", check.Fail), HaveField("Notes", BeEmpty())))

	set := judged(t, rejudge.Deadlines{"programming": 5 * time.Second}, run)
	g.Expect(set.Gate().Verdict()).To(Equal(check.Pass))
	g.Expect(set.Gate().Summary().Remarks).To(ContainElement("wedge/frozen was saved as fail in " + run.Dir() + ", and is now pass."))
}

func TestAHistoryThatIsTooLargeToShareMemoryIsStillJudged(t *testing.T) {
	g := NewWithT(t)
	run := reporttest.Copy(t).EditReport(only(reporttest.Quick)).EditHistory(reporttest.Quick, func(h *history.History) {
		h.Streams[0].Samples[0].Records = make([]string, 100_000)
		h.Ending = history.Ending{Kind: history.Failed, Reason: "it was judged"}
	})
	g.Expect(history.LoadOneOf(run.History(reporttest.Quick), 4)).Error().To(MatchError(history.ErrTooLarge))
	g.Expect(judged(t, nil, run).Gate().Verdict()).To(Equal(check.Fail))
}
